// The flags that `batch plan` and `batch run` share.
#pragma once

#include "cli/command_line.hpp"
#include "client/batch/request.hpp"

namespace gridq::cli {

void declare(Flags& flags, batch::Request& request);

}  // namespace gridq::cli
