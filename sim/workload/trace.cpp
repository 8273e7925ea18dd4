#include "sim/workload/trace.hpp"

namespace gridq::sim {

void Trace::finish(Duration start, const std::string& source) {
  if (records.empty() && skipped.empty()) {
    throw InputError(Origin{source}, "it has no records; export or fetch the trace again");
  }
  for (Record& record : records) {
    record.submitted -= start;
  }
  if (!std::ranges::is_sorted(records, {}, &Record::submitted)) {
    std::ranges::stable_sort(records, {}, &Record::submitted);
  }
}

Time arrival_of(const Trace::Record& record, const WorkloadConfig& workload) {
  return Time{} + workload.from +
         record.submitted * std::get<TraceJobs>(workload.jobs).arrival_scale;
}

std::optional<Arrival> TraceSource::next() {
  if (position_ == trace_.records.size()) {
    return std::nullopt;
  }
  const Trace::Record& record = trace_.records[position_++];
  Arrival arrival = draw_arrival(workload_, arrival_of(record, workload_), random_);
  arrival.requested_time = record.requested_time;
  arrival.after = record.after;
  arrival.tasks = record.tasks > 0 ? record.tasks : arrival.tasks;
  const std::size_t first = position_ - 1;
  while (position_ < trace_.records.size() && trace_.records[position_].continues_array) {
    ++position_;
  }
  if (position_ > first + 1) {
    arrival.tasks = static_cast<std::uint32_t>(position_ - first);
    arrival.vary = [this, first](Arrival& task) {
      set_load(trace_.records[first + task.task - 1], task);
    };
  }
  arrival.id = record.id;
  set_load(record, arrival);
  set_terms(record, arrival);
  return arrival.time < end_ ? std::optional{arrival} : std::nullopt;
}

void TraceSource::set_load(const Trace::Record& record, Arrival& arrival) const {
  const std::optional<Speed> speed = std::get<TraceJobs>(workload_.jobs).speed;
  arrival.input = record.input.value_or(arrival.input);
  arrival.program.memory = record.peak_memory;
  arrival.program.output = record.output.value_or(arrival.program.output);
  const Duration* const run_time = std::get_if<Duration>(&record.length);
  arrival.program.work = run_time != nullptr ? *speed * *run_time : std::get<Work>(record.length);
}

void TraceSource::set_terms(const Trace::Record& record, Arrival& arrival) const {
  JobTerms& terms = arrival.terms;
  terms.name = record.name.empty() ? terms.name : record.name;
  terms.user = record.user.empty() ? terms.user : record.user;
  terms.requirements = {record.needs,
                        record.require.empty() ? terms.requirements.tags : record.require};
  terms.time_limit = std::min(terms.time_limit, record.requested_time.value_or(forever));
  terms.no_pause = terms.no_pause || record.no_pause;
  terms.priority = record.priority.value_or(terms.priority);
  terms.max_running = record.max_running.value_or(terms.max_running);
  terms.budget = record.budget.value_or(terms.budget);
  terms.restartable = terms.restartable || record.restartable;
  if (record.job_class && record.job_class != terms.job_class) {
    const JobClass& own = classes_[*record.job_class];
    terms.job_class = *record.job_class;
    terms.deadline = own.deadline;
    terms.expire = own.expire < forever ? own.expire : terms.expire;
  }
  const auto& jobs = std::get<TraceJobs>(workload_.jobs);
  if (record.deadline) {
    terms.deadline = *record.deadline;
  } else if (jobs.deadline_factor) {
    const Duration* const run_time = std::get_if<Duration>(&record.length);
    const Duration taken = run_time != nullptr ? *run_time : arrival.program.work / *jobs.speed;
    terms.deadline = record.requested_time.value_or(taken) * *jobs.deadline_factor;
  }
  if (index_of(terms.job_class) >= classes_.declared()) {
    terms.job_class = classes_.for_unnamed(terms.deadline < forever);
  }
}

}  // namespace gridq::sim
