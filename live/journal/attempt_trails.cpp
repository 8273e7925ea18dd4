#include "live/journal/attempt_trails.hpp"

#include <algorithm>
#include <utility>

namespace gridq::live {
namespace {

/// More than `--retries` can give.
constexpr std::size_t most_past_attempts = 1100;

}  // namespace

void AttemptTrails::resume(const TaskRecord& record) {
  if (record.tries.starts > 0) {
    trails_[{record.job, record.tasks.first}] = {record.state == TaskState::running, record.started,
                                                 record.earlier};
  }
}

bool AttemptTrails::stamp(TaskRecord& record, double now) {
  const TaskId task{record.job, record.tasks.first};
  const auto found =
      record.state == TaskState::running ? trails_.try_emplace(task).first : trails_.find(task);
  record.ended = is_final(record.state) ? now : 0;
  if (found == trails_.end()) {
    return false;
  }
  Trail& trail = found->second;
  const bool runs = record.under_way && (trail.runs || record.state == TaskState::running);
  const bool changes = std::exchange(trail.runs, runs) != runs;
  if (changes && runs) {
    trail.started = now;
  } else if (changes && trail.started > 0) {
    // The news of its start may have come late, or together with that of its end.
    trail.started =
        std::min(trail.started, now - (record.usage.wall + record.usage.paused).value());
  }
  if (changes && !runs && !is_final(record.state)) {
    if (trail.earlier.size() == most_past_attempts) {
      trail.earlier.erase(trail.earlier.begin());
    }
    trail.earlier.push_back({record.tries.starts, record.resource, std::exchange(trail.started, 0),
                             now, record.ending, record.usage});
  }
  record.started = trail.started;
  record.earlier = trail.earlier;
  if (is_final(record.state)) {
    trails_.erase(found);
  }
  return changes;
}

double AttemptTrails::started(TaskId task) const {
  const auto trail = trails_.find(task);
  return trail == trails_.end() ? 0 : trail->second.started;
}

std::uint32_t AttemptTrails::last_ended(TaskId task) const {
  const auto trail = trails_.find(task);
  return trail == trails_.end() || trail->second.earlier.empty()
             ? 0
             : trail->second.earlier.back().number;
}

}  // namespace gridq::live
