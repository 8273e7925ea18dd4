#include "broker/broker.hpp"

#include <fmt/core.h>

namespace gridq {

Broker::Broker(AgentContext context, const Parts& parts)
    : LinkedAgent(std::move(context), &parts.files),
      journal_(parts.journal),
      files_(parts.files),
      history_(parts.history),
      roster_(settings().classes.size()),
      leases_(*this, clock(), roster_, parts.probe_busy,
              [this](const ResourceState& resource) { evict(resource.name); }),
      routes_(*this, clock(), roster_, leases_,
              [this] {
                pools_.on_resources_changed();
                dispatcher_.on_resources_changed();
              }),
      transfers_(*this, files_),
      dispatcher_(
          settings().policy,
          parts.placements.make(settings().policy.placement, {settings(), random_for("placement")}),
          roster_, clock(), *this, settings().people),
      pools_(settings(), clock(), roster_, journal_, parts.workers, pool_events()),
      purchasing_(jobs_,
                  {{jobs_, attempts_, roster_, dispatcher_.grid()},
                   dispatcher_.backlog(),
                   pools_.all(),
                   track_record_},
                  dispatcher_, pools_, clock(), settings().lease) {
  if (settings().policy.forecast.value_or(parts.forecasts)) {
    forecaster_ = std::make_unique<Forecaster>(
        BrokerView{jobs_, attempts_, roster_, dispatcher_.grid()}, clock(),
        [this](const Job& job) { return purchasing_.purchase_of(job); });
  }
}

void Broker::recall(const HistoryRecord& record) {
  if (forecaster_) {
    forecaster_->recall(record);
  }
  dispatcher_.recall(record);
  track_record_.add(record.name, record.resource, record.state == TaskState::completed,
                    record.usage);
}

void Broker::submit(JobId id, const JobTerms& terms) {
  resume({.id = id, .terms = terms, .fresh = TaskSet{terms.tasks}});
}

void Broker::resume(ResumedJob resumed) {
  const Time submitted = now() - resumed.age;
  Job& job = jobs_[resumed.id];
  job = {.view = {.id = resumed.id,
                  .terms = std::move(resumed.terms),
                  .submitted = submitted,
                  .is_array = resumed.fresh.size() + resumed.tried.size() > 1},
         .open_tasks = resumed.fresh.size() + resumed.tried.size(),
         .all_succeeded = resumed.all_succeeded,
         .served = submitted,
         .spent = resumed.spent};
  JobTerms& terms = job.view.terms;
  terms.job_class = settings().classes.meant_by({}, terms.job_class, terms.deadline < forever);
  job.sizes_differ = terms.data_size > Bytes{};
  job.view.data_size = job.sizes_differ ? terms.data_size : terms.input_size;
  enter_dates(job);
  if (job.open_tasks == 0) {
    finished_.push_back(resumed.id);
    close_.ring_soon();
  }
  job.unended = resumed.fresh;
  for (const TaskRecord& record : resumed.tried) {
    job.unended.add(record.tasks);
  }
  dependencies_.tie(job, resumed.fresh);
  dispatcher_.add({.job = &job, .tasks = std::move(resumed.fresh)});
  for (const TaskRecord& record : resumed.tried) {
    resume_task(job, record);
  }
  dependencies_.check(job);
  if (settings().policy.path_deadlines) {
    path_deadlines_.on_submitted(job);
  }
}

void Broker::enter_dates(Job& job) {
  JobView& view = job.view;
  view.deadline = view.submitted + view.terms.deadline;
  job.expiry = view.submitted + view.terms.expire;
  const Time start = view.submitted + view.terms.not_before;
  job.is_early = start > now();
  for (const Time moment : {view.deadline, job.expiry, job.is_early ? start : never}) {
    if (moment < never) {
      calendar_.emplace(moment, view.id);
      calendar_alarm_.ring_by(moment);
    }
  }
}

void Broker::erase_dates(const Job& job) {
  const JobView& view = job.view;
  for (const Time moment : {view.deadline, job.expiry, view.submitted + view.terms.not_before}) {
    calendar_.erase({moment, view.id});
  }
}

Dependencies::Events Broker::dependency_events() {
  return {.on_doomed =
              [this](JobId job, TaskRange tasks, JobId cause, const std::string& reason) {
                end_tasks(job, tasks, TaskState::cancelled, reason, cause);
              },
          .on_freed =
              [this](Job& job, TaskSet tasks) {
                job.served = now();
                dispatcher_.add({.job = &job, .tasks = std::move(tasks)});
              },
          .on_unblocked =
              [this](Job& job) {
                job.blocked = now() - job.view.submitted;
                dispatcher_.unblock(job);
              }};
}

/// The job has become more or less pressing.
void Broker::reclaim(Job& job) {
  dispatcher_.rank_anew(job);
  for (Attempt* attempt : attempts_.of(job.view.id)) {
    dispatcher_.reclaim(attempt->placed);
  }
}

void Broker::cancel_if_doomed(JobId id) {
  if (const Job* const job = open_job(id)) {
    dependencies_.check_blockers(*job);
  }
}

void Broker::resume_task(Job& job, const TaskRecord& record) {
  job.spent += record.tries.cost;
  if (!record.under_way) {
    dispatcher_.add({.job = &job, .tasks = TaskSet{{&record.tasks, 1}}, .tries = record.tries});
    return;
  }
  Attempt& attempt = track({.job = &job,
                            .resource = &roster_.named(record.resource),
                            .tries = record.tries,
                            .choice = {.rationale = record.rationale},
                            .round = leases_.first_round(),
                            .inherited = true,
                            .started = record.state == TaskState::running},
                           record.tasks.first, record.opening);
  attempt.fate = record.fate;
  attempt.placed.stopping = is_final(record.fate);
  dispatcher_.adopt(attempt.placed);
  if (attempt.started) {
    dispatcher_.on_started(attempt.placed);
  }
  leases_.watch(*attempt.resource);
}

const Job* Broker::open_job(JobId id) const {
  const auto found = jobs_.find(id);
  return found == jobs_.end() ? nullptr : &found->second;
}

std::uint64_t Broker::cancel(JobId id, TaskRange tasks) {
  return end_tasks(id, tasks, TaskState::cancelled, {});
}

void Broker::on_clock() {
  while (!calendar_.empty() && calendar_.begin()->first <= now()) {
    Job& job = jobs_.at(calendar_.extract(calendar_.begin()).value().second);
    if (job.is_early && job.view.submitted + job.view.terms.not_before <= now()) {
      job.is_early = false;
      dispatcher_.unblock(job);
    }
    if (std::min(job.view.deadline, job.expiry) > now()) {
      continue;
    }
    for (Attempt* attempt : attempts_.of(job.view.id)) {
      pay(*attempt, false);
      dispatcher_.wake();  // A late attempt gives way, so a held job may have room now.
    }
    if (job.expiry <= now()) {
      end_tasks(job.view.id, all_tasks, TaskState::expired, {});
    }
  }
  if (!calendar_.empty()) {
    calendar_alarm_.ring_by(calendar_.begin()->first);
  }
}

std::uint64_t Broker::end_tasks(JobId id, TaskRange tasks, TaskState state,
                                const std::string& reason, JobId cause) {
  std::uint64_t ended = 0;
  std::vector<Backlog::Taken> waiting = dispatcher_.take(id, tasks);
  if (const auto job = jobs_.find(id); job != jobs_.end()) {
    for (const TaskRange range : job->second.gated.take(tasks)) {
      waiting.push_back({&job->second, range});
    }
  }
  for (const Backlog::Taken& taken : waiting) {
    conclude(*taken.job, {.job = id,
                          .tasks = taken.tasks,
                          .state = state,
                          .tries = taken.tries,
                          .ending = {.detail = reason},
                          .cancelled_for = cause});
    ended += taken.tasks.size();
  }
  for (Attempt* attempt : attempts_.of(id, tasks)) {
    ++ended;
    if (stop_for_checkpoints(*attempt, state)) {
      continue;
    }
    charge(*attempt, attempt->inherited || attempt->resource->in_doubt);
    TaskRecord record = record_of(*attempt);
    record.state = state;
    note_cut_short(*attempt, state);
    conclude(*attempt->job, std::move(record));
    retire(*attempt);
  }
  dispatcher_.wake();  // A reservation may have gone with them.
  return ended;
}

/// Gives tasks their one outcome.
void Broker::conclude(Job& job, TaskRecord record) {
  GRIDQ_CHECK(is_final(record.state) && record.tasks.size() <= job.open_tasks);
  record.under_way = false;
  record.late = now() > job.view.deadline;
  journal_.record(record);
  if (job.view.needs().is_replica()) {
    replica_watcher_->on_ended(job.view.id, record.ending);
  }
  job.all_succeeded = job.all_succeeded && record.state == TaskState::completed;
  job.open_tasks -= record.tasks.size();
  if (dependencies_.on_ended(job, record.tasks, record.state == TaskState::completed)) {
    close_.ring_soon();
  }
  path_deadlines_.on_result();
  if (job.open_tasks == 0) {
    // Not here and now: the caller still holds the job, and a chain of dependants would recurse.
    finished_.push_back(job.view.id);
    close_.ring_soon();
  }
}

void Broker::close_finished_jobs() {
  dependencies_.pass_on();

  // In slices, so that the broker goes on answering after thousands were cancelled at once.
  constexpr std::ptrdiff_t most_at_once = 200;
  const std::vector<JobId> slice{finished_.end() - std::min(std::ssize(finished_), most_at_once),
                                 finished_.end()};
  finished_.resize(finished_.size() - slice.size());
  if (!finished_.empty()) {
    close_.ring_soon();
  }
  for (const JobId id : slice) {
    const Job job = std::move(jobs_.extract(id).mapped());
    erase_dates(job);
    dispatcher_.on_closed(id);
    if (forecaster_) {
      forecaster_->on_closed(id, job.all_succeeded);
    }
    journal_.close(id, job.all_succeeded);
    path_deadlines_.on_closed(job);
    dependencies_.on_closed(job);
  }
}

}  // namespace gridq
