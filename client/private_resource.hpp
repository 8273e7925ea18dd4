// The private grid's resource has the niceness, hard limits and CPUs of whoever started it, and
// without privileges it cannot give its tasks better.
#pragma once

#include "client/grid_choice.hpp"

namespace gridq {

/// If that would hold back a job from `shell`: starts the resource anew if it is idle, or warns.
void suit_private_resource(const GridChoice& grid, Client& client, const Shell& shell);

}  // namespace gridq
