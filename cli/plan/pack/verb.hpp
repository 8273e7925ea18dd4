#pragma once

#include "cli/common/command_line.hpp"

namespace gridq::cli::pack {

Verb verb();

}  // namespace gridq::cli::pack
