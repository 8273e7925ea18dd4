#include "broker/holds.hpp"

#include <algorithm>

#include "broker/task_set.hpp"

namespace gridq {

bool is_held(const JobTerms& terms, std::uint32_t task) {
  const auto range = std::ranges::lower_bound(terms.held, task, {}, &TaskRange::last);
  return range != terms.held.end() && range->first <= task;
}

void set_held(JobTerms& terms, TaskRange tasks, bool held) {
  TaskSet others{terms.held};
  others.take(tasks);
  terms.held = others.ranges();
  if (held) {
    terms.held.insert(std::ranges::lower_bound(terms.held, tasks), tasks);
  }
}

}  // namespace gridq
