#include "resource/class_slots.hpp"

#include <algorithm>

#include "resource/divide_cores.hpp"

namespace gridq {
namespace {

/// A job that has outlasted its estimate is taken to need this share of it yet.
constexpr double overrun_share = 0.1;
/// Demoted jobs keep their memory, so only this many threads of a class a core may make way for
/// others.
constexpr std::uint32_t most_demoted_per_core = 4;

}  // namespace

ClassSlots::ClassSlots(Allocation allocation, Sharing& sharing, Load& load, Clock& clock,
                       Launcher& launcher)
    : sharing_(sharing),
      order_(sharing.order()),
      allocation_(order_ == Sharing::Order::equal ? Allocation::provisioning : allocation),
      load_(load),
      clock_(clock),
      launcher_(launcher),
      cores_(launcher.capacity().cores),
      lanes_(load.classes.size() + 1),
      demoted_(load.classes.size()),
      allotments_(lanes_.size()),
      shares_(lanes_.size(), 1) {}

std::size_t ClassSlots::lane_of(const QueuedTask& task) const {
  if (task.demoted) {
    return spare_lane();
  }
  return order_ == Sharing::Order::equal ? 0 : index_of(task.terms.job_class);
}

ClassSlots::Turn ClassSlots::turn_of(const QueuedTask& task) const {
  return {order_ == Sharing::Order::deadline ? task.terms.deadline : never, task.arrival};
}

ClassSlots::Line& ClassSlots::line_of(const QueuedTask& task) {
  return task.demoted ? demoted_[index_of(task.terms.job_class)].waiting
                      : lanes_[lane_of(task)].waiting;
}

void ClassSlots::add(QueuedTask& task) {
  ++tasks_;
  if (task.state == QueuedTask::State::waiting) {
    line_of(task).emplace(turn_of(task), &task);
    return;
  }
  advance();
  enter(task);
  launcher_.move(task, lane_of(task));
}

void ClassSlots::remove(QueuedTask& task) {
  --tasks_;
  if (task.state == QueuedTask::State::waiting) {
    line_of(task).erase(turn_of(task));
    return;
  }
  advance();
  leave(task);
}

/// While a task is in a lane, its `service` plus the lane's progress is what it has had.
void ClassSlots::enter(QueuedTask& task) {
  Lane& lane = lanes_[lane_of(task)];
  task.service -= lane.progress;
  lane.running.emplace(turn_of(task), &task);
  allotments_[lane_of(task)].threads += task.threads();
  demoted_[index_of(task.terms.job_class)].threads += task.demoted ? task.threads() : 0;
}

void ClassSlots::leave(QueuedTask& task) {
  Lane& lane = lanes_[lane_of(task)];
  task.service += lane.progress;
  lane.running.erase(turn_of(task));
  allotments_[lane_of(task)].threads -= task.threads();
  demoted_[index_of(task.terms.job_class)].threads -= task.demoted ? task.threads() : 0;
}

void ClassSlots::advance() {
  const Duration elapsed = clock_.now() - advanced_;
  advanced_ = advanced_ + elapsed;
  for (std::size_t i = 0; i < lanes_.size(); ++i) {
    if (allotments_[i].threads > 0) {
      lanes_[i].progress += elapsed * (allotments_[i].cores / allotments_[i].threads);
    }
  }
}

Time ClassSlots::schedule(bool replicas_wait) {
  advance();
  Time review = never;
  for (std::size_t lane = 0; order_ == Sharing::Order::deadline && lane < spare_lane(); ++lane) {
    review = std::min(review, demote_hopeless(lane));
  }
  start_what_fits(replicas_wait);
  if (order_ != Sharing::Order::equal) {
    describe(load_);
    sharing_.apportion(load_, shares_);
  }
  for (std::size_t i = 0; i < lanes_.size(); ++i) {
    allotments_[i].share = shares_[i];
  }
  divide_cores(cores_, allocation_, allotments_);
  return review;
}

Duration ClassSlots::expected_service(const QueuedTask& task) const {
  return task.terms.service > Duration{} ? task.terms.service
                                         : load_.classes[index_of(task.terms.job_class)].service;
}

bool ClassSlots::is_hopeless(const QueuedTask& task, Duration attained) const {
  const Duration mean = expected_service(task);
  const Duration left = std::max(mean - attained, mean * overrun_share) + task.terms.return_time;
  return sharing_.demotes(task.terms.deadline - clock_.now(), left);
}

/// Returns when the next of those that run will have lost its last chance.
Time ClassSlots::demote_hopeless(std::size_t lane) {
  auto& [waiting, running, progress] = lanes_[lane];
  while (!waiting.empty() && is_hopeless(*waiting.begin()->second, {})) {
    waiting.begin()->second->demoted = true;
    demoted_[lane].waiting.insert(waiting.extract(waiting.begin()));
  }
  Time review = never;
  for (auto next = running.begin(); next != running.end();) {
    QueuedTask& task = *(next++)->second;
    const Time last_chance =
        task.terms.deadline - task.terms.return_time - expected_service(task) * overrun_share;
    if (is_hopeless(task, progress + task.service) &&
        demoted_[lane].threads < most_demoted_per_core * cores_) {
      leave(task);
      task.demoted = true;
      enter(task);
      launcher_.move(task, spare_lane());
    } else if (last_chance > clock_.now() && tasks_ > 1) {
      review = std::min(review, last_chance + Duration{1e-6});
    }
  }
  return review;
}

bool ClassSlots::has_slot(const QueuedTask& task) const {
  const std::uint32_t taken = task.demoted ? demoted_[index_of(task.terms.job_class)].threads
                                           : allotments_[lane_of(task)].threads;
  return order_ == Sharing::Order::equal || taken + task.terms.needs.cpus <= cores_;
}

QueuedTask* ClassSlots::first_with_a_slot(const std::optional<Turn>& blocked) const {
  const auto may_start = [&](const Line::value_type& entry) {
    return !blocked || entry.first < *blocked || !launcher_.needs_scarce(*entry.second);
  };
  QueuedTask* first = nullptr;
  for (std::size_t i = 0; i < spare_lane(); ++i) {
    for (const Line* line : {&lanes_[i].waiting, &demoted_[i].waiting}) {
      const auto head = std::ranges::find_if(*line, may_start);
      if (head != line->end() && has_slot(*head->second) &&
          (first == nullptr || head->first < turn_of(*first))) {
        first = head->second;
      }
    }
  }
  return first;
}

void ClassSlots::start_what_fits(bool replicas_wait) {
  // Once a job waits for memory or GPUs, none behind it may take any, or it could wait for ever.
  std::optional<Turn> blocked;
  if (replicas_wait) {
    blocked = Turn{Time{} - forever, 0};
  }
  while (QueuedTask* const next = first_with_a_slot(blocked)) {
    if (launcher_.has_room_for(*next)) {
      line_of(*next).erase(turn_of(*next));
      enter(*next);
      launcher_.start(*next, lane_of(*next));
    } else {
      blocked = turn_of(*next);
    }
  }
}

void ClassSlots::describe(Load& load) const {
  const auto earliest = [](const Line& jobs) {
    return jobs.empty() ? never : jobs.begin()->first.first;
  };
  load.now = clock_.now();
  for (std::size_t i = 0; i < spare_lane(); ++i) {
    const Lane& lane = lanes_[i];
    load.classes[i].jobs = lane.waiting.size() + lane.running.size();
    load.classes[i].earliest_deadline = std::min(earliest(lane.waiting), earliest(lane.running));
  }
}

}  // namespace gridq
