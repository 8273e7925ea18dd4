#include "sim/tally.hpp"

#include <algorithm>
#include <numeric>

namespace gridq::sim {

Tally::Tally(const Classes& classes)
    : declared_classes_(classes.declared()), responses_(classes.size()) {
  for (const JobClass& job_class : classes) {
    totals_.classes.push_back({.name = job_class.name});
  }
}

void Tally::count(ClassId job_class, const TaskRecord& outcome, Time submitted, Time now) {
  last_outcome_ = now;
  const bool completed = outcome.state == TaskState::completed;
  const bool expired = outcome.state == TaskState::expired;
  ++(completed ? totals_.completed : (expired ? totals_.expired : totals_.failed));
  ClassResult& of_class = totals_.classes[index_of(job_class)];
  ++of_class.jobs;
  of_class.missed += completed && !outcome.late ? 0 : 1;
  if (completed) {
    responses_[index_of(job_class)].push_back(now - submitted);
  }
  ++jobs_at_[outcome.resource];
}

void Tally::count_rejected(ClassId job_class) {
  ++totals_.rejected;
  ++totals_.classes[index_of(job_class)].jobs;
  ++totals_.classes[index_of(job_class)].missed;
}

std::uint64_t Tally::jobs_at(const std::string& resource) const {
  const auto found = jobs_at_.find(resource);
  return found == jobs_at_.end() ? 0 : found->second;
}

RunResult Tally::result() {
  RunResult result = totals_;
  result.classes.clear();
  for (std::size_t i = 0; i < totals_.classes.size(); ++i) {
    ClassResult of_class = totals_.classes[i];
    result.missed += of_class.missed;
    if (std::vector<Duration>& responses = responses_[i]; !responses.empty()) {
      of_class.mean_response = std::accumulate(responses.begin(), responses.end(), Duration{}) /
                               static_cast<double>(responses.size());
      const auto p99 = responses.end() - 1 - static_cast<std::ptrdiff_t>(responses.size() / 100);
      std::ranges::nth_element(responses, p99);
      of_class.p99_response = *p99;
    }
    if (i < declared_classes_ || of_class.jobs > 0) {
      result.classes.push_back(std::move(of_class));
    }
  }
  return result;
}

}  // namespace gridq::sim
