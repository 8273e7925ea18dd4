// The flags that `submit` and `run` share.
#pragma once

#include "cli/command_line.hpp"
#include "client/job_options.hpp"

namespace gridq::cli {

void declare(Flags& flags, JobOptions& job);

}  // namespace gridq::cli
