#include "sim/tally.hpp"

#include "base/strings.hpp"

namespace gridq::sim {
namespace {

/// Without this bound, the shortest jobs alone would decide the mean slowdown.
constexpr Duration shortest_counted{10};

}  // namespace

double slowdown_of(const JobOutcome& job) {
  return std::max(1.0, (job.ended - job.arrival.time) / std::max(job.alone, shortest_counted));
}

Tally::Tally(const GridConfig& config)
    : declared_classes_(config.classes.declared()),
      responses_(config.classes.size()),
      jobs_at_(config.agents.size()) {
  for (const JobClass& job_class : config.classes) {
    totals_.classes.push_back({.name = job_class.name});
  }
}

void Tally::count_for_user(const JobOutcome& job) {
  OfUser& user = users_[job.arrival.terms.user];
  ++user.jobs;
  user.cpu += job.cpu;
  if (job.state == TaskState::completed) {
    ++user.completed;
    user.responses += job.ended - job.arrival.time;
  }
}

void Tally::count(const JobOutcome& job) {
  if (!job.arrival.terms.user.empty()) {
    count_for_user(job);
  }
  const std::size_t job_class = index_of(job.arrival.terms.job_class);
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
    slowdowns_ += slowdown_of(job);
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
  const auto at_least_one = [](std::uint64_t count) {
    return std::max(static_cast<double>(count), 1.0);
  };
  result.mean_slowdown = slowdowns_ / at_least_one(result.completed);
  for (const auto& [name, user] : users_) {
    result.users[valid_utf8(name)] = {user.jobs, user.responses / at_least_one(user.completed),
                                      user.cpu};
  }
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
