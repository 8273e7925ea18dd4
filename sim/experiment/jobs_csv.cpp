#include "sim/experiment/jobs_csv.hpp"

#include <fmt/format.h>

#include <cstring>

#include "base/table_reader.hpp"
#include "sim/experiment/resource_names.hpp"

namespace gridq::sim {
namespace {

constexpr std::string_view header =
    "job_id,workload_name,submission_time,requested_number_of_resources,requested_time,success,"
    "final_state,starting_time,execution_time,finish_time,waiting_time,turnaround_time,stretch,"
    "allocated_resources,"
    "name,class,broker,resource,host,deadline,missed,attempts,compute_time,work_flop,input_size,"
    "output_size,user,paused_time,cost\n";

std::string_view batsim_state(std::optional<TaskState> state) {
  if (!state) {
    return "REJECTED";
  }
  if (state == TaskState::completed) {
    return "COMPLETED_SUCCESSFULLY";
  }
  return state == TaskState::failed ? "COMPLETED_FAILED" : "COMPLETED_KILLED";
}

/// From `starting_time` to `stretch`. As in Batsim, an execution includes sending its output.
std::string times_of(const JobOutcome& job) {
  const double turnaround = (job.ended - job.arrival.time).value();
  if (!job.started) {
    return job.state ? fmt::format(",,{},,{},", job.ended.seconds(), turnaround) : ",,,,,";
  }
  const double execution = (job.ended - *job.started).value();
  return fmt::format("{},{},{},{},{},{}", job.started->seconds(), execution, job.ended.seconds(),
                     (*job.started - job.arrival.time).value(), turnaround,
                     execution > 0 ? fmt::to_string(turnaround / execution) : "");
}

}  // namespace

JobsCsv::JobsCsv(std::filesystem::path path, const GridConfig& config)
    : path_(std::move(path)),
      config_(config),
      first_resource_(first_resource(config)),
      file_(path_, std::ios::binary) {
  std::uint64_t first_core = 0;
  for (std::size_t agent = first_resource_; agent < config.agents.size(); ++agent) {
    const std::uint32_t cores = config.agents[agent].cores.value_or(1);
    cores_.emplace_back(first_core, cores);
    first_core += cores;
  }
  file_ << header;
  check();
}

void JobsCsv::add(const JobOutcome& job) {
  const Arrival& arrival = job.arrival;
  const AgentConfig* const resource = job.resource ? &config_.agents[*job.resource] : nullptr;
  const std::string cores =
      job.resource && job.started
          ? cores_[*job.resource - first_resource_].take(arrival.terms.requirements.needs.cpus,
                                                         *job.started, job.ended)
          : "";
  file_ << fmt::format(
      "{},{},{},{},{},{:d},{},{},{},{},{},{},{},{},{},{:d},{},{},{},{},{},{},{},{}\n",
      csv_cell(arrival.label()), csv_cell(job.workload.terms.name), arrival.time.seconds(),
      arrival.terms.requirements.needs.cpus, arrival.requested_time.value_or(Duration{-1}).value(),
      job.state == TaskState::completed, batsim_state(job.state), times_of(job), cores,
      csv_cell(arrival.terms.name), csv_cell(config_.classes[arrival.terms.job_class].name),
      csv_cell(config_.agents[job.broker].name),
      resource != nullptr ? csv_cell(resource->name) : "",
      resource != nullptr ? csv_cell(resource->host) : "",
      arrival.terms.deadline < forever ? fmt::to_string(arrival.terms.deadline.value()) : "",
      job.missed, job.attempts, job.computing.value(), arrival.program.work.value(),
      arrival.input.value(), arrival.program.output.value(), csv_cell(arrival.terms.user),
      job.paused.value(), job.cost);
  check();
}

void JobsCsv::close() {
  file_.close();
  check();
}

void JobsCsv::check() const {
  if (file_.fail()) {
    throw InputError(Origin{path_.string()},
                     fmt::format("cannot write it: {}", std::strerror(errno)));
  }
}

}  // namespace gridq::sim
