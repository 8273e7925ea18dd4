#include "broker/forecast/estimate_errors.hpp"

#include <algorithm>
#include <cmath>

namespace gridq {
namespace {

/// The error of an estimate that has never been put to the test. It counts as one result.
constexpr double untested_error = 0.15;
constexpr double largest_error = 3;
constexpr double most_results_counted = 20;
constexpr std::size_t most_programs_followed = 20'000;
/// A longer one was a wait for something else, such as a lost resource.
constexpr Duration longest_overhead{1};
/// Added to both times, since the ratio of two instants says nothing.
constexpr Duration unnoticed_time{0.01};

}  // namespace

void EstimateErrors::Squares::add(double error) {
  mean.add(error * error);
  count = std::min(count + 1, most_results_counted);
}

EstimateErrors::Doubt EstimateErrors::doubt_of(const JobView& job) const {
  const auto found = programs_.find(job.terms.name);
  if (found == programs_.end()) {
    return {.level = untested_error};
  }
  const auto& [first, later, stretch] = found->second;
  Doubt doubt{.stretch = stretch.mean()};
  double variance = (job.is_array ? later : first).mean.mean();
  double level =
      (untested_error * untested_error + first.count * first.mean.mean()) / (1 + first.count);
  if (const auto own = arrays_.find(job.id); own != arrays_.end()) {
    const double results = own->second.count;
    variance = (variance + results * own->second.mean.mean()) / (1 + results);
    level = (variance + untested_error * untested_error / (1 + results)) / (1 + results);
    doubt.has_own_results = true;
  }
  doubt.scatter = std::sqrt(variance);
  doubt.level = std::sqrt(level);
  return doubt;
}

void EstimateErrors::on_result(const Estimator& estimator, const Assignment& task,
                               const Usage& usage, Time now) {
  // Where it was sent ahead or paused, the time since it was sent is partly another task's.
  const Duration held = task.had_cores_at_once && usage.paused == Duration{}
                            ? now - task.sent - task.estimate.input
                            : task.ran_until(now);
  overhead_.add(std::clamp(held - usage.wall - usage.queued - task.estimate.output, Duration{},
                           longest_overhead)
                    .value());
  const bool is_first = !task.job->is_array || arrays_.try_emplace(task.job->id).second;
  learn(estimator, *task.job, *task.resource, usage, is_first);
}

void EstimateErrors::recall(const Estimator& estimator, const HistoryRecord& record) {
  if (record.state == TaskState::completed) {
    const JobView job{.terms = {.name = record.name,
                                .requirements = {.needs = record.needs},
                                .time_limit = record.time_limit},
                      .data_size = record.data_size};
    const bool is_first = std::exchange(last_recalled_, record.task.job) != record.task.job;
    learn(estimator, job, {.name = record.resource, .id = agent_id(record.resource)}, record.usage,
          is_first);
  }
}

void EstimateErrors::learn(const Estimator& estimator, const JobView& job,
                           const ResourceView& resource, const Usage& usage, bool is_first) {
  if (programs_.size() > most_programs_followed) {
    programs_.clear();
  }
  const Duration service = prediction::service_in(usage) + unnoticed_time;
  OfProgram& program = programs_[job.terms.name];
  program.stretch.add(std::max((usage.wall + unnoticed_time) / service, 1.0));
  const Estimator::Prospect prospect = estimator.prospect_of(job);
  if (!prospect.known) {
    return;
  }
  const Duration expected = estimator.estimate(prospect, job, resource).cpu + unnoticed_time;
  const double error = std::clamp(std::log(service / expected), -largest_error, largest_error);
  (is_first ? program.first : program.later).add(error);
  if (const auto own = arrays_.find(job.id); own != arrays_.end() && !is_first) {
    own->second.add(error);
  }
}

}  // namespace gridq
