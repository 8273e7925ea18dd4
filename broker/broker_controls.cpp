#include "broker/broker.hpp"
#include "broker/holds.hpp"

namespace gridq {

void Broker::revise(JobId id, JobTerms terms) {
  Job& job = jobs_.at(id);
  const std::vector<Attempt*> attempts = attempts_.of(id);
  if (terms.requirements != job.view.terms.requirements) {
    for (Attempt* attempt : attempts) {
      if (!attempt->former_job) {
        attempt->former_job = std::make_shared<JobView>(job.view);
        attempt->placed.job = attempt->former_job.get();
      }
    }
  }

  erase_dates(job);
  job.view.terms = std::move(terms);
  enter_dates(job);
  dispatcher_.revise(job);
  path_deadlines_.on_deadline_changed();
  for (Attempt* attempt : attempts) {
    if (attempt->former_job) {
      attempt->former_job->deadline = job.view.deadline;
    }
    dispatcher_.reclaim(attempt->placed);
    take_back_if_stayed(*attempt);
  }
}

void Broker::pause_starts(bool paused) {
  dispatcher_.pause_starts(paused);
  for (const ResourceState& resource : roster_.resources()) {
    for (Attempt* attempt : attempts_.at(resource)) {
      take_back_if_stayed(*attempt);
    }
  }
}

/// Tasks are sent ahead, so one that must not start may be on its resource already.
void Broker::take_back_if_stayed(Attempt& attempt) {
  const Job& job = *attempt.job;
  const bool is_stayed = dispatcher_.starts_are_paused() || job.is_early || attempt.former_job ||
                         is_held(job.view.terms, attempt.id.task.task);
  if (!is_stayed || attempt.started || job.view.needs().is_replica()) {
    return;
  }
  if (attempt.round) {
    send(attempt.resource->id, Withdraw{attempt.ticket()});
  } else {
    queue_again(attempt, record_of(attempt));
    retire(attempt);
  }
}

}  // namespace gridq
