// Which task is ended when a resource runs short of memory. Both runtimes' executors ask this.
#pragma once

#include <span>

#include "messages/agent.hpp"

namespace gridq {

struct MemoryUse {
  Ticket ticket{};
  /// What it declares, or else what its program usually takes.
  Bytes request;
  Bytes used;

  Bytes excess() const { return used - std::min(request, used); }
};

/// A history of more than the resource has counts as no request, since it was not set aside.
Bytes request_in(const Dispatch& dispatch, Bytes capacity);
Bytes used_in_all(std::span<const MemoryUse> tasks);
/// Null if none is over its request.
const MemoryUse* furthest_over(std::span<const MemoryUse> tasks);
Ending ending_for_shortage(const MemoryUse& task, const std::string& resource);

}  // namespace gridq
