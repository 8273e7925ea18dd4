#pragma once

#include "cli/command_line.hpp"

namespace gridq::cli {

Action declare_sim(Flags& flags);

}  // namespace gridq::cli
