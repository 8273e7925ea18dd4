// A placement policy with a real roster and backlog, and a test in the place of the resources.
#pragma once

#include <algorithm>
#include <list>

#include "broker/backlog.hpp"
#include "broker/placement/table.hpp"

namespace gridq::testing {

class Desk {
 public:
  Desk(const std::string& policy, std::size_t resources, std::uint32_t cores = 1)
      : placement_(built_in_placements().make(policy, {settings_, Random{1}})) {
    for (std::size_t i = 0; i < resources; ++i) {
      Member& member = roster_.named("r" + std::to_string(i));
      member.capacity.cores = cores;
      member.reachable = true;
    }
  }

  Time now;
  /// When the policy last asked to be asked again.
  Time held_until = never;

  Placement& placement() { return *placement_; }
  Member& site(std::size_t index) { return roster_.members()[index]; }
  std::uint64_t waiting() const { return backlog_.tasks_of({}); }
  /// The resource of the attempt that has been out longest.
  std::size_t oldest() const { return out_.front().site->index; }

  void submit(std::uint32_t tasks, Time deadline = never, Requirements requirements = {}) {
    Job& job = jobs_.emplace_back(Job{.view = {.id = JobId{jobs_.size() + 1},
                                               .submitted = std::min(now, deadline),
                                               .deadline = deadline,
                                               .is_array = tasks > 1},
                                      .requirements = std::move(requirements)});
    backlog_.add({.job = &job, .tasks = TaskSet{std::vector{TaskRange{1, tasks}}}});
    dispatch();
  }

  /// The oldest attempt there ends now, after running for `wall`.
  void finish(std::size_t index, Duration wall, int exit_code = 0) {
    const auto attempt = std::ranges::find(out_, &site(index), &Placed::site);
    GRIDQ_CHECK(attempt != out_.end());
    const Result result{.ending = {Ending::Kind::exited, exit_code},
                        .usage = {.wall = wall},
                        .classes = {{exit_code == 0 ? wall : Duration{}}}};
    placement_->on_reward(*attempt, exit_code == 0 && now <= attempt->job->deadline);
    roster_.count_attempt(site(index), *attempt->job, false, now);
    placement_->on_ended(*attempt, &result, now);
    out_.erase(attempt);
    dispatch();
  }

  void dispatch() {
    held_until = never;
    for (Backlog::Queue* queue : backlog_.queues()) {
      while (!queue->empty() && place_one(*queue)) {
      }
    }
  }

 private:
  bool place_one(Backlog::Queue& queue) {
    const Decision decision = placement_->place(queue, queue.candidates(roster_), now);
    if (const Hold* hold = std::get_if<Hold>(&decision)) {
      held_until = std::min(held_until, hold->until);
      return false;
    }
    const auto& choice = std::get<Choice>(decision);
    backlog_.take_one(queue, *choice.job);
    roster_.count_attempt(site(choice.site->index), *choice.job, true, now);
    placement_->on_placed(out_.emplace_back(
        Placed{Ticket{++tickets_}, choice.job, choice.site, now, now >= choice.job->deadline}));
    return true;
  }

  AgentSettings settings_;
  std::unique_ptr<Placement> placement_;
  Roster roster_{settings_.classes.size()};
  std::list<Job> jobs_;
  Backlog backlog_;
  std::list<Placed> out_;
  std::uint64_t tickets_ = 0;
};

}  // namespace gridq::testing
