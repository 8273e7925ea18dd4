#include "broker/placement/predictions.hpp"

#include <algorithm>
#include <cmath>

namespace gridq {
namespace {

constexpr std::uint64_t fewest_rounds = 8;
/// The prediction's error must be under this share of the mean's, which chance seldom manages.
constexpr double clearly_better = 0.75;
constexpr std::size_t most_contests = 8192;

/// By ratio, and capped so that one odd job decides nothing.
double error_of(Duration guess, Duration actual) {
  constexpr Duration instant{1e-6};
  return std::min(std::abs(std::log((guess + instant) / (actual + instant))), 3.0);
}

}  // namespace

const prediction::NamedRunTimes* Predictions::trusted(const JobView& job) const {
  const auto found = contests_.find(job.name);
  if (found == contests_.end()) {
    return nullptr;
  }
  const auto& [prediction_error, mean_error, rounds] = found->second;
  return rounds >= fewest_rounds && prediction_error.mean() < clearly_better * mean_error.mean()
             ? times_.find(job.name)
             : nullptr;
}

void Predictions::on_success(const Placed& attempt, Duration service, Duration mean) {
  const JobView& job = *attempt.job;
  auto& [first, mixed] = classes_[index_of(job.job_class)];
  if (!first) {
    first = {job.name, attempt.data_size};
  }
  mixed = mixed || first->first != job.name || first->second != attempt.data_size;
  if (mixed || contests_.contains(job.name)) {
    learn(job.name, attempt.site->name, {attempt.data_size, service}, mean);
  }
}

void Predictions::recall(const HistoryRecord& record) {
  if (record.state != TaskState::completed) {
    return;
  }
  const Duration service = record.usage.queued + prediction::service_in(record.usage);
  Average& mean = recalled_means_[{record.class_name, record.resource}];
  learn(record.name, record.resource, {record.data_size, service}, Duration{mean.mean()});
  mean.add(service.value());
}

/// Each job is predicted before it is learned from, so the contest is on jobs not yet seen.
void Predictions::learn(const std::string& name, const std::string& resource,
                        prediction::Sample sample, Duration mean) {
  const std::optional<Duration> predicted = times_.predict(name, resource, sample.size);
  if (predicted && mean > Duration{}) {
    Contest& contest = contests_[name];
    contest.prediction_error.add(error_of(*predicted, sample.time));
    contest.mean_error.add(error_of(mean, sample.time));
    ++contest.rounds;
  }
  times_.add(name, resource, sample);
  if (contests_.size() > most_contests) {
    std::erase_if(contests_,
                  [&](const auto& named) { return times_.find(named.first) == nullptr; });
  }
}

}  // namespace gridq
