#pragma once

#include <algorithm>

#include "messages/agent.hpp"

namespace gridq {

/// The cores that a task pays for: its own, or more if it takes a larger share of the GPUs or of
/// the memory, since other tasks can then use fewer.
inline double footprint_of(const Needs& needs, const Capacity& capacity) {
  const double gpus = capacity.gpus > 0 ? needs.gpu_amount() / capacity.gpus : 0;
  const double memory = capacity.memory > Bytes{} ? needs.memory / capacity.memory : 0;
  return std::max<double>(needs.cpus, std::max(gpus, memory) * capacity.cores);
}

}  // namespace gridq
