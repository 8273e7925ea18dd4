#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "broker/broker.hpp"

namespace gridq {
namespace {

/// How often a task is tried again after a failed launch or a lost resource.
constexpr std::uint32_t most_infrastructure_failures = 4;
/// Each later pause is twice as long. A launch with an exit code failed on the program itself,
/// which is mostly a slip of the user, who waits to hear of it.
constexpr Duration first_launch_pause{0.5};
constexpr Duration first_pause_for_program{0.05};

bool is_infrastructure_failure(const Ending& ending) {
  return ending.kind == Ending::Kind::launch_failed || ending.kind == Ending::Kind::lost;
}

}  // namespace

void Broker::on_farewell(ResourceState& resource) {
  resource.silent = true;
  roster_.note_change();
  lose_to_planned_stop(resource);
  leases_.watch(resource);
  pools_.on_resources_changed();
}

/// It uses up none of a task's tries.
void Broker::lose_to_planned_stop(ResourceState& resource) {
  for (Attempt* attempt : attempts_.at(resource)) {
    if (attempt->storing) {
      continue;
    }
    if (resource.ends <= now()) {
      Duration& longest = attempt->job->longest_restarted;
      longest = std::max(longest, attempt->placed.ran_until(now()));
    }
    charge(*attempt, attempt->inherited || resource.in_doubt);
    attempt->started = false;
    lose(*attempt, "was stopped");
  }
}

void Broker::evict(const std::string& resource) {
  for (Attempt* attempt : attempts_.at(roster_.named(resource))) {
    lose(*attempt, "stopped answering");
  }
}

void Broker::lose(Attempt& attempt, std::string_view what_happened) {
  if (attempt.storing) {
    return;
  }
  settle(attempt,
         {Ending::Kind::lost, 0, fmt::format("{} {}", attempt.resource->name, what_happened)});
}

/// The attempt has ended by itself. Its task gets an outcome or another try.
void Broker::settle(Attempt& attempt, Ending ending) {
  Job& job = *attempt.job;
  Tries& tries = attempt.tries;
  charge(attempt, true);
  // A task that only waited on a lost resource has had no try.
  const bool blameless =
      (ending.kind == Ending::Kind::lost && !attempt.started) || gets_free_try(attempt, ending);
  bool again = blameless;
  if (!blameless && !ending.succeeded()) {
    again = is_infrastructure_failure(ending)
                ? ++tries.infrastructure_failures <= most_infrastructure_failures
                : ++tries.failures <= job.view.terms.retries;
    if (std::ranges::find(attempt.avoid, attempt.resource->id) == attempt.avoid.end()) {
      attempt.avoid.push_back(attempt.resource->id);
    }
  }
  TaskRecord record = record_of(attempt);
  record.ending = std::move(ending);
  record.usage = attempt.result ? attempt.result->usage : Usage{};
  if (is_final(attempt.fate)) {
    note_cut_short(attempt, attempt.fate);
    record.state = attempt.fate;
    record.ending = {};
    conclude(job, std::move(record));
    retire(attempt);
    return;
  }
  if (again || !attempt.result) {
    note_cut_short(attempt, again ? TaskState::waiting : TaskState::failed);
  }
  if (again && !job.view.needs().is_replica()) {
    queue_again(attempt, std::move(record));
  } else {
    record.state = record.ending.succeeded() ? TaskState::completed : TaskState::failed;
    if (history_ != nullptr && attempt.result && !job.view.needs().is_replica()) {
      history_->add(history_of(attempt, record.state));
    }
    conclude(job, std::move(record));
  }
  retire(attempt);
}

void Broker::queue_again(const Attempt& attempt, TaskRecord record) {
  record.state = TaskState::waiting;
  record.under_way = false;
  journal_.record(record);
  dispatcher_.add({attempt.job, TaskSet{{&record.tasks, 1}}, attempt.tries, attempt.avoid},
                  pause_after(attempt, record.ending));
}

/// What stopped a launch may pass, so the tries are not all spent at once on the same resources.
Duration Broker::pause_after(const Attempt& attempt, const Ending& ending) const {
  if (ending.kind != Ending::Kind::launch_failed) {
    return {};
  }
  const JobTerms& terms = attempt.job->view.terms;
  const auto is_untried = [&](const ResourceView* resource) {
    return std::ranges::count(attempt.avoid, resource->id) == 0;
  };
  if (std::ranges::any_of(roster_.candidates(terms.requirements, terms.job_class, attempt.avoid),
                          is_untried)) {
    return {};
  }
  const Duration first = ending.code == 0 ? first_launch_pause : first_pause_for_program;
  return first * std::exp2(attempt.tries.infrastructure_failures - 1.0);
}

/// Says once whether the attempt met its deadline, and grades it if it has ended.
void Broker::pay(Attempt& attempt, bool met, double spent) {
  Notice notice{attempt.ticket(), Notice::Kind::withdrawn, spent};
  if (!attempt.placed.late) {
    attempt.placed.late = !met && now() >= attempt.job->view.deadline;
    dispatcher_.on_reward(attempt.placed, met);
    notice.kind = met ? Notice::Kind::met : Notice::Kind::missed;
  } else if (spent == 0) {
    return;
  }
  if (spent > 0) {
    dispatcher_.on_grade(attempt.placed, spent);
  }
  notify(attempt.resource->id, notice);
}

void Broker::retire(Attempt& attempt) {
  const Ticket ticket = attempt.ticket();
  const AgentId resource = attempt.resource->id;
  if (!attempt.result || transfers_.received(ticket) < attempt.result->output_size) {
    notify(resource, {ticket, Notice::Kind::withdrawn});
  }
  charge(attempt, false);
  roster_.count_attempt(*attempt.resource, *attempt.placed.job, false, now());
  if (forecaster_ && attempt.result) {
    forecaster_->on_result(attempt.placed, *attempt.result);
  }
  dispatcher_.on_ended(attempt.placed, attempt.result ? &*attempt.result : nullptr);
  transfers_.close(ticket);
  files_.discard(ticket);
  attempts_.remove(attempt);
  release(resource, ticket);
}

/// The resource holds the only other copy of a result, so it lets go only once ours is durable.
void Broker::release(AgentId resource, Ticket ticket) {
  journal_.when_durable([this, resource, ticket] { send(resource, Release{ticket}); });
}

TaskRecord Broker::record_of(const Attempt& attempt) {
  const std::uint32_t task = attempt.id.task.task;
  return {.job = attempt.id.task.job,
          .tasks = {task, task},
          .state = attempt.started ? TaskState::running : TaskState::waiting,
          .tries = attempt.tries,
          .resource = attempt.resource->name,
          .under_way = true,
          .rationale = attempt.choice.rationale,
          .opening = attempt.id.journal,
          .fate = attempt.fate};
}

}  // namespace gridq
