#pragma once

#include "cli/command_line.hpp"

namespace gridq::cli {

Action declare_batch_plan(Flags& flags);
Action declare_batch_run(Flags& flags);
Action declare_batch_study(Flags& flags);

Verb pack_verb();

}  // namespace gridq::cli
