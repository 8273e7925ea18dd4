#include "resource/memory_shortage.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/units.hpp"

namespace gridq {

Bytes request_in(const Dispatch& dispatch, Bytes capacity) {
  const Bytes usual = dispatch.usual_memory <= capacity ? dispatch.usual_memory : Bytes{};
  return dispatch.needs.memory > Bytes{} ? dispatch.needs.memory : usual;
}

Bytes used_in_all(std::span<const MemoryUse> tasks) {
  Bytes used;
  for (const MemoryUse& task : tasks) {
    used += task.used;
  }
  return used;
}

const MemoryUse* furthest_over(std::span<const MemoryUse> tasks) {
  const auto furthest = std::ranges::max_element(tasks, {}, &MemoryUse::excess);
  return furthest != tasks.end() && furthest->excess() > Bytes{} ? &*furthest : nullptr;
}

Ending ending_for_shortage(const MemoryUse& task, const std::string& resource) {
  constexpr int sigkill = 9;
  const std::string request = task.request > Bytes{} ? gridq::to_text(task.request) : "none";
  return {Ending::Kind::signalled, sigkill,
          fmt::format("ended as {} ran short of memory: it used {} and had requested {}", resource,
                      gridq::to_text(task.used), request),
          true};
}

}  // namespace gridq
