// Keeps connections from taking all of an agent's file descriptors. The kernel hands out the lowest
// free one, so a descriptor's number tells how many are left.
#pragma once

#include <cstdint>

namespace gridq::live {

std::uint64_t descriptor_limit();

/// From now on, a connection that would take one of the last descriptors is closed as it comes. Its
/// listener reports ZMQ_EVENT_ACCEPT_FAILED.
void keep_descriptors_in_reserve();

/// Whether a connection with this descriptor is close to the reserve, and should not stay for long.
bool is_near_reserve(int descriptor);

}  // namespace gridq::live
