// Gives this machine's agents their present config and this program, under their running jobs.
#pragma once

#include "client/grid_choice.hpp"

namespace gridq {

/// Only those `named`, if there are any. Says on standard error what it does. Throws an InputError
/// for a bad config, before it has changed anything.
void reload(const GridChoice& grid, const std::vector<std::string>& named);

}  // namespace gridq
