// The attempts that are under way, found by ticket, by task or by resource.
#pragma once

#include <map>
#include <set>
#include <unordered_map>

#include <memory>
#include "broker/dispatch/assignment.hpp"
#include "broker/roster.hpp"

namespace gridq {

struct Attempt {
  AttemptId id;
  Job* job = nullptr;
  ResourceState* resource = nullptr;
  Assignment placed;
  Tries tries;
  std::vector<AgentId> avoid;
  Choice choice;
  /// The lease round in which it was sent. It is sent only once it is durable.
  std::optional<std::uint64_t> round;
  /// It was sent before this broker restarted.
  bool inherited = false;
  bool started = false;
  /// It has come, but its output has not.
  std::optional<Result> result;
  /// All its output has come and is being written, so it no longer needs its resource.
  bool storing = false;
  Bytes sent_size;
  /// Why the resource's batch system has not started it, if it has one.
  std::string pending_for;
  /// The job as it was when this was placed, if its needs have been edited since.
  std::shared_ptr<JobView> former_job;
  /// Its input follows once the resource has said what it lacks of that.
  bool awaits_wanted = false;
  /// While it is asked to stop: the outcome that its task will have, or the job that needs its
  /// room.
  TaskState fate{};
  JobId restarted_for{};
  /// Once it has been charged.
  std::optional<double> cost;

  Ticket ticket() const { return placed.ticket; }
};

class Attempts {
 public:
  Attempt& add(Attempt attempt);
  void remove(const Attempt& attempt);

  Attempt* find(Ticket ticket);
  std::vector<Attempt*> of(JobId job, TaskRange tasks = all_tasks);
  std::vector<Attempt*> at(const ResourceState& resource);
  const std::map<TaskId, Attempt>& all() const { return by_task_; }

 private:
  std::map<TaskId, Attempt> by_task_;
  std::unordered_map<Ticket, Attempt*> by_ticket_;
  std::set<std::pair<std::size_t, TaskId>> by_resource_;
};

}  // namespace gridq
