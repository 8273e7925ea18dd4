#include <fmt/core.h>

#include "agents/told_to_end.hpp"
#include "base/units.hpp"
#include "broker/broker.hpp"

namespace gridq {
namespace {

/// A task that has outgrown a resource was still growing, so it next asks for this many times what
/// it had reached.
constexpr std::uint64_t memory_growth = 2;

bool has_checkpoints_to_hand_in(const Attempt& attempt) {
  return attempt.job->view.terms.has_checkpoints && attempt.started && attempt.resource->reachable;
}

}  // namespace

void Broker::ask_to_stop(Attempt& attempt) {
  attempt.placed.stopping = true;
  journal_.when_durable([this, resource = attempt.resource->id, ticket = attempt.ticket()] {
    send(resource, Stop{ticket});
  });
}

/// Returns whether the task gets that outcome only later. Asked a second time, it does not wait.
bool Broker::stop_for_checkpoints(Attempt& attempt, TaskState fate) {
  if (!has_checkpoints_to_hand_in(attempt) || is_final(attempt.fate)) {
    return false;
  }
  attempt.fate = fate;
  journal_.record(record_of(attempt));
  ask_to_stop(attempt);
  return true;
}

std::vector<Ticket> Broker::started_in(JobId job, TaskRange tasks) const {
  std::vector<Ticket> tickets;
  const auto& all = attempts_.all();
  for (auto next = all.lower_bound({job, tasks.first}); next != all.upper_bound({job, tasks.last});
       ++next) {
    if (next->second.started && !next->second.result) {
      tickets.push_back(next->second.ticket());
    }
  }
  return tickets;
}

void Broker::signal(Ticket ticket, const std::string& name) {
  send(attempts_.find(ticket)->resource->id, Signal{ticket, name});
}

void Broker::requeue(Ticket ticket) { restart(ticket, attempts_.find(ticket)->job->view.id); }

void Broker::restart(Ticket ticket, JobId pressing) {
  Attempt& attempt = *attempts_.find(ticket);
  attempt.restarted_for = pressing;
  if (has_checkpoints_to_hand_in(attempt) || attempt.result) {
    ask_to_stop(attempt);
  } else {
    settle(attempt, {Ending::Kind::lost});
  }
}

/// Whether gridq itself has ended the attempt, so that its task runs again without using up a try.
/// It says why in the ending.
bool Broker::gets_free_try(Attempt& attempt, Ending& ending) {
  if (attempt.restarted_for != JobId{} && ending.kind == Ending::Kind::lost) {
    ++attempt.tries.restarts;
    ending.detail = attempt.restarted_for == attempt.job->view.id
                        ? "requeued"
                        : fmt::format("ended to make room for job {}",
                                      static_cast<std::uint64_t>(attempt.restarted_for));
    return true;
  }
  if (was_told_to_end(ending) && attempt.result &&
      attempt.result->usage.wall + turnaround >= paid_time_of(attempt)) {
    Duration& longest = attempt.job->longest_restarted;
    longest = std::max(longest, attempt.result->usage.wall);
    ending.detail = "ended, since it had used its part of the budget";
  }
  if (!ending.lacked_memory || !attempt.result) {
    return was_told_to_end(ending);
  }
  const Requirements& requirements = attempt.job->view.terms.requirements;
  Bytes largest;
  for (const ResourceState& resource : roster_.resources()) {
    if (resource.incarnation > 0 && satisfies(resource, requirements)) {
      largest = std::max(largest, resource.capacity.memory);
    }
  }
  const Bytes reached = std::max(
      {attempt.result->usage.peak_memory, attempt.tries.memory, requirements.needs.memory});
  if (reached >= largest) {
    ending.detail += "; no resource that it fits has more";
    return false;
  }
  attempt.tries.memory = std::min(reached * memory_growth, largest);
  ending.detail += "; it is tried again with " + gridq::to_text(attempt.tries.memory);
  return true;
}

}  // namespace gridq
