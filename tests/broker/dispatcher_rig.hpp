// A real dispatcher and placement policy, with a test in the place of the broker and the resources.
#pragma once

#include <algorithm>
#include <list>

#include "broker/dispatch/dispatcher.hpp"
#include "broker/placement/table.hpp"

namespace gridq::testing {

class DispatcherRig final : Clock, Dispatcher::Port {
 public:
  DispatcherRig(const std::string& policy, std::size_t resources, std::uint32_t cores = 1,
                Bytes memory = {})
      : dispatcher_(settings_.policy, built_in_placements().make(policy, {settings_, Random{1}}),
                    roster_, *this, *this) {
    for (std::size_t i = 0; i < resources; ++i) {
      ResourceState& resource = roster_.named("r" + std::to_string(i));
      resource.reachable = true;
      roster_.set_capacity(resource, {.cores = cores, .memory = memory, .pooled = true});
    }
  }

  Placement& placement() { return dispatcher_.placement(); }
  ResourceState& resource(std::size_t index) { return roster_.resources()[index]; }
  std::uint64_t waiting() const { return dispatcher_.backlog().tasks_of({}); }
  /// The resource of the attempt that has been out longest.
  std::size_t oldest() const { return out_.front().resource->index; }

  Time now() const override { return now_; }
  /// The dispatcher acts at each time that it has asked for on the way.
  void advance(Duration span) {
    const Time end = now_ + span;
    while (!alarms_.empty() && alarms_.begin()->first <= end) {
      auto alarm = alarms_.extract(alarms_.begin());
      now_ = std::max(now_, alarm.key());
      alarm.mapped()();
    }
    now_ = end;
  }

  void submit(std::uint32_t tasks, Time deadline = never, const Requirements& requirements = {},
              std::string name = {}) {
    Job& job = jobs_.emplace_back(
        Job{.view = {.id = JobId{jobs_.size() + 1},
                     .terms = {.name = std::move(name), .requirements = requirements},
                     .submitted = std::min(now_, deadline),
                     .deadline = deadline,
                     .is_array = tasks > 1},
            .open_tasks = tasks,
            .served = now_});
    dispatcher_.add({.job = &job, .tasks = TaskSet{std::vector{TaskRange{1, tasks}}}});
    advance({});
  }

  /// The oldest attempt there ends now, after running for `wall`.
  void finish(std::size_t index, Duration wall, int exit_code = 0) {
    const auto attempt = std::ranges::find(out_, &resource(index), &Placed::resource);
    GRIDQ_CHECK(attempt != out_.end());
    const Result result{.ending = {Ending::Kind::exited, exit_code}, .usage = {.wall = wall}};
    dispatcher_.on_reward(*attempt, exit_code == 0 && now_ <= attempt->job->deadline);
    roster_.count_attempt(resource(index), *attempt->job, false, now_);
    dispatcher_.on_ended(*attempt, &result);
    const bool has_queue = resource(index).outstanding >= resource(index).capacity.cores;
    const auto next = std::find_if(
        has_queue ? out_.begin() : out_.end(), out_.end(), [&](const Assignment& other) {
          return &other != &*attempt && other.resource == attempt->resource &&
                 other.state == Assignment::State::queued;
        });
    if (next != out_.end()) {
      dispatcher_.on_started(*next);
    }
    if (--attempt->owner->open_tasks == 0) {
      dispatcher_.on_closed(attempt->job->id);
    }
    out_.erase(attempt);
    advance({});
  }

 private:
  void at(Time when, std::function<void()> action) override {
    alarms_.emplace(when, std::move(action));
  }
  void measure(Job& /*job*/, std::uint32_t /*task*/) override {}
  void tell(const ResourceView& /*resource*/, Message /*message*/) override {}
  void restart(Ticket /*ticket*/, JobId /*pressing*/) override {}

  Assignment& launch(Backlog::Taken task, Choice choice) override {
    const JobView& job = task.job->view;
    roster_.count_attempt(resource(choice.resource->index), job, true, now_);
    Assignment& sent = out_.emplace_back(Assignment{
        {Ticket{++tickets_}, &job, choice.resource, now_, now_ >= job.deadline}, task.job});
    at(now_, [this, &sent] {
      if (sent.state == Assignment::State::starting) {
        dispatcher_.on_started(sent);
      }
    });
    return sent;
  }

  Time now_;
  std::multimap<Time, std::function<void()>> alarms_;
  AgentSettings settings_;
  Roster roster_{settings_.classes.size()};
  std::list<Job> jobs_;
  std::list<Assignment> out_;
  std::uint64_t tickets_ = 0;
  Dispatcher dispatcher_;
};

}  // namespace gridq::testing
