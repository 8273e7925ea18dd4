// What is in use of a resource, or by a user.
#pragma once

#include "messages/agent.hpp"

namespace gridq {

inline double cores_in(const Needs& used) { return used.cpus + used.reserved_cores(); }
inline double gpus_in(const Needs& used) {
  return used.gpus + 1.0 * used.gpu_share / parts_per_gpu;
}

}  // namespace gridq
