#include "sim/workload/trace.hpp"

namespace gridq::sim {

Time arrival_of(const Trace::Record& record, const WorkloadConfig& workload) {
  return Time{} + workload.from +
         record.submitted * std::get<TraceJobs>(workload.jobs).arrival_scale;
}

std::optional<Arrival> TraceSource::next() {
  if (position_ == trace_.records.size()) {
    return std::nullopt;
  }
  const Trace::Record& record = trace_.records[position_++];
  const auto& jobs = std::get<TraceJobs>(workload_.jobs);
  Arrival arrival = draw_arrival(workload_, arrival_of(record, workload_), random_);
  arrival.cpus = record.cpus;
  arrival.program.work = *jobs.speed * record.run_time;
  if (jobs.deadline_factor) {
    arrival.deadline = record.requested_time * *jobs.deadline_factor;
  }
  return arrival.time < end_ ? std::optional{arrival} : std::nullopt;
}

}  // namespace gridq::sim
