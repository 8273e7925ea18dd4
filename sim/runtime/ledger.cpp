#include "sim/runtime/ledger.hpp"

namespace gridq::sim {

void Ledger::submit(const WorkloadConfig& workload, const Arrival& arrival) {
  const JobId id{++last_id_};
  const Entry& entry = open_[id] = {&workload, arrival};
  if (broker_ != nullptr) {
    hand_over(id, entry);
  }
}

void Ledger::attach(Broker* broker) {
  broker_ = broker;
  jobs_by_ticket_.clear();
  if (broker_ != nullptr) {
    for (const auto& [id, entry] : open_) {
      hand_over(id, entry);
    }
  }
}

void Ledger::hand_over(JobId id, const Entry& entry) {
  ResumedJob job{.id = id,
                 .terms = {.name = std::string{entry.arrival.name},
                           .job_class = entry.arrival.job_class,
                           .deadline = entry.arrival.deadline,
                           .expire = entry.arrival.expire,
                           .requirements = {.needs = entry.arrival.needs},
                           .input_size = entry.arrival.input},
                 .age = clock_.now() - entry.arrival.time};
  if (entry.record) {
    job.tried.push_back(*entry.record);
  } else {
    job.fresh = TaskSet{job.terms.tasks};
  }
  broker_->resume(std::move(job));
}

void Ledger::record(const TaskRecord& record) {
  Entry& entry = open_.at(record.job);
  if (is_final(record.state)) {
    on_outcome_({.workload = *entry.workload,
                 .arrival = entry.arrival,
                 .state = record.state,
                 .missed = record.state != TaskState::completed || record.late,
                 .attempts = record.tries.dispatches,
                 .started = entry.started,
                 .computing = record.usage.wall,
                 .ended = clock_.now()},
                record.resource);
    open_.erase(record.job);
  } else {
    entry.record = record;
    entry.started = record.under_way ? entry.started : std::nullopt;
  }
}

void Ledger::note_start(Ticket ticket) {
  if (const auto job = jobs_by_ticket_.find(ticket); job != jobs_by_ticket_.end()) {
    open_.at(job->second).started = clock_.now();
  }
}

void Ledger::fail_open_jobs() {
  while (!open_.empty()) {
    record({.job = open_.begin()->first, .state = TaskState::failed});
  }
}

Cargo::Packed Ledger::pack(Ticket ticket) {
  const Arrival& arrival = open_.at(jobs_by_ticket_.at(ticket)).arrival;
  return {.program = arrival.program.bytes(), .input_size = arrival.input};
}

}  // namespace gridq::sim
