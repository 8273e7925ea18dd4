#include "tests/support/fake/fake_store.hpp"

#include <stdexcept>
#include <utility>

#include "tests/support/timeline.hpp"

namespace gridq::testing {

JobId FakeStore::add(const JobTerms& terms, std::string input) {
  const JobId id{++last_job_};
  jobs_[id] = {terms, std::move(input), clock_.now()};
  return id;
}

JobId FakeStore::add_own(const JobTerms& terms) {
  const JobId id = add(terms, {});
  jobs_[id].durable = false;
  when_durable([this, id] { jobs_[id].durable = true; });
  return id;
}

JobId FakeStore::offer(const JobTerms& terms, std::string input) {
  request_sync();
  return offered_.emplace_back(add(terms, std::move(input)));
}

void FakeStore::revise(JobId job, const JobTerms& terms) {
  written_.revised[job] = terms;
  request_sync();
}

void FakeStore::drop_offers() {
  for (const JobId job : std::exchange(offered_, {})) {
    jobs_.erase(job);
  }
}

TaskRecord FakeStore::task(JobId job, std::uint32_t task) const {
  const auto found = written_.tasks.find({job, task});
  return found == written_.tasks.end() ? TaskRecord{.job = job} : found->second;
}

void FakeStore::record(const TaskRecord& record) {
  for (std::uint32_t task = record.tasks.first; task <= record.tasks.last; ++task) {
    TaskRecord& kept = written_.tasks[{record.job, task}];
    if (is_final(kept.state)) {
      throw std::logic_error("a task has two outcomes");
    }
    kept = record;
    kept.tasks = {task, task};
  }
  if (is_final(record.state) && on_outcome) {
    when_durable([this, record] { on_outcome(record); });
  }
  request_sync();
}

void FakeStore::close(JobId job, bool succeeded) {
  const bool is_first = written_.closed.emplace(job, succeeded).second;
  GRIDQ_CHECK(is_first);
  request_sync();
}

std::vector<TaskRange> FakeStore::unsuccessful(JobId job) {
  std::vector<TaskRange> tasks;
  for (auto next = written_.tasks.lower_bound({job, 0});
       next != written_.tasks.end() && next->first.job == job; ++next) {
    if (next->second.state > TaskState::completed) {
      tasks.push_back(next->second.tasks);
    }
  }
  return tasks;
}

void FakeStore::when_durable(std::function<void()> then) {
  acknowledges_early ? clock_.at(clock_.now(), std::move(then))
                     : waiting_.push_back(std::move(then));
  request_sync();
}

void FakeStore::set_stalled(bool stalled) {
  stalled_ = stalled;
  request_sync();
}

void FakeStore::request_sync() {
  if (!std::exchange(sync_requested_, true)) {
    clock_.at(clock_.now() + 2_ms, [this] { sync(); });
  }
}

void FakeStore::sync() {
  sync_requested_ = false;
  if (stalled_) {
    if (!acknowledges_early) {
      drop_offers();
    }
    return;
  }
  durable_ = written_;
  offered_.clear();
  for (const std::function<void()>& then : std::exchange(waiting_, {})) {
    then();
  }
}

FakeStore::Backup FakeStore::backup() const {
  Backup backup{jobs_, last_job_, durable_};
  for (const JobId job : offered_) {
    backup.jobs.erase(job);
  }
  return backup;
}

void FakeStore::restore(const Backup& backup) {
  offered_.clear();
  jobs_ = backup.jobs;
  last_job_ = backup.last_job;
  written_ = durable_ = backup.contents;
}

std::vector<ResumedJob> FakeStore::recover() {
  ++openings_;
  written_ = durable_;
  std::erase_if(jobs_, [](const auto& job) { return !job.second.durable; });
  drop_offers();
  waiting_.clear();
  attempts_.clear();
  stalled_ = sync_requested_ = false;
  std::vector<ResumedJob> open;
  for (const auto& [id, submission] : jobs_) {
    if (!closed(id)) {
      open.push_back(resumed(id, submission));
    }
  }
  return open;
}

ResumedJob FakeStore::resumed(JobId id, const Submission& submission) const {
  const auto revised = written_.revised.find(id);
  ResumedJob job{.id = id,
                 .terms = revised != written_.revised.end() && !forgets_revisions
                              ? revised->second
                              : submission.terms,
                 .age = clock_.now() - submission.time,
                 .fresh = TaskSet{submission.terms.tasks}};
  for (const auto& [task, record] : written_.tasks) {
    if (task.job != id || (forgets_outcomes && is_final(record.state))) {
      continue;
    }
    job.fresh.take(record.tasks);
    if (!is_final(record.state)) {
      job.tried.push_back(record);
    } else {
      job.spent += record.tries.cost;
      job.all_succeeded = job.all_succeeded && record.state == TaskState::completed;
    }
  }
  return job;
}

AttemptFiles::Packed FakeStore::pack(Ticket ticket) {
  const Submission& job = jobs_.at(attempts_.at(ticket).task.job);
  return {.program = job.command, .input_size = Bytes{job.input.size()}, .problem = pack_problem};
}

std::optional<std::string> FakeStore::deliver(Ticket ticket, bool /*succeeded*/) {
  const Spooled& attempt = attempts_.at(ticket);
  outputs_[attempt.task] = attempt.output;
  return deliver_problem;
}

Payload FakeStore::read(Ticket ticket, Bytes offset, Bytes size) {
  return {size, jobs_.at(attempts_.at(ticket).task.job).input.substr(offset.value(), size.value())};
}

void FakeStore::append(Ticket ticket, const Payload& payload) {
  attempts_.at(ticket).output += payload.bytes;
}

}  // namespace gridq::testing
