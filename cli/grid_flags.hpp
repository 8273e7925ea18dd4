// The flags that choose a grid, and jobs on it.
#pragma once

#include "cli/command_line.hpp"
#include "client/selection.hpp"

namespace gridq::cli {

/// Only --dir, for a verb that needs no broker.
void declare_dir(Flags& flags, GridChoice& grid);
void declare(Flags& flags, GridChoice& grid);
/// Without `usual`, the command line must name some jobs.
void declare(Flags& flags, Selection& selection, const std::string& usual = {});

}  // namespace gridq::cli
