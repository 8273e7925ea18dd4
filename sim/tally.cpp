#include "sim/tally.hpp"

namespace gridq::sim {

Tally::Tally(const GridConfig& config)
    : declared_classes_(config.classes.declared()),
      responses_(config.classes.size()),
      jobs_at_(config.agents.size()) {
  for (const JobClass& job_class : config.classes) {
    totals_.classes.push_back({.name = job_class.name});
  }
}

void Tally::count(const JobOutcome& job) {
  const std::size_t job_class = index_of(job.arrival.job_class);
  ++totals_.classes[job_class].jobs;
  totals_.classes[job_class].missed += job.missed ? 1 : 0;
  if (!job.state) {
    ++totals_.rejected;
    return;
  }
  last_outcome_ = job.ended;
  if (job.state == TaskState::completed) {
    ++totals_.completed;
    responses_[job_class].add(job.ended - job.arrival.time);
  } else {
    ++(job.state == TaskState::expired ? totals_.expired : totals_.failed);
  }
  if (job.resource) {
    ++jobs_at_[*job.resource];
  }
}

RunResult Tally::result() const {
  RunResult result = totals_;
  result.classes.clear();
  for (std::size_t i = 0; i < totals_.classes.size(); ++i) {
    ClassResult of_class = totals_.classes[i];
    of_class.mean_response = responses_[i].mean();
    of_class.p99_response = responses_[i].p99();
    result.missed += of_class.missed;
    if (responses_[i].count() > 0) {
      result.mean_response += responses_[i].sum() / static_cast<double>(result.completed);
    }
    if (i < declared_classes_ || of_class.jobs > 0) {
      result.classes.push_back(std::move(of_class));
    }
  }
  return result;
}

}  // namespace gridq::sim
