#include "sim/experiment/core_numbers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

namespace gridq::sim {

std::string CoreNumbers::take(std::uint64_t count, Time start, Time end) {
  std::vector<Range> taken;
  while (count > 0 && !free_since_.empty()) {
    // The core that came free last leaves the others to jobs that started earlier.
    auto best = free_since_.upper_bound(start);
    best = best == free_since_.begin() ? best : std::prev(best);
    Range& free = best->second;
    const std::uint64_t part = std::min(count, free.count);
    taken.push_back({free.first, part});
    count -= part;
    free = {free.first + part, free.count - part};
    if (free.count == 0) {
      free_since_.erase(best);
    }
  }
  std::ranges::sort(taken, {}, &Range::first);
  std::vector<std::string> words;
  for (auto next = taken.begin(); next != taken.end();) {
    Range range = *next;
    for (++next; next != taken.end() && next->first == range.first + range.count; ++next) {
      range.count += next->count;
    }
    free_since_.emplace(end, range);
    words.push_back(range.count == 1
                        ? fmt::to_string(range.first)
                        : fmt::format("{}-{}", range.first, range.first + range.count - 1));
  }
  return fmt::to_string(fmt::join(words, " "));
}

}  // namespace gridq::sim
