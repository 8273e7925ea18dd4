// Counts the outcomes of a run as they come.
#pragma once

#include "sim/observer.hpp"
#include "sim/responses.hpp"
#include "sim/run_result.hpp"

namespace gridq::sim {

/// Of one that was completed.
double slowdown_of(const JobOutcome& job);

class Tally {
 public:
  explicit Tally(const GridConfig& config);

  void count(const JobOutcome& job);

  /// Of a job that was not rejected.
  Time last_outcome() const { return last_outcome_; }
  std::uint64_t jobs_at(std::size_t resource) const { return jobs_at_[resource]; }
  /// Without the resources, whose use the executors know.
  RunResult result() const;

 private:
  struct OfUser {
    std::uint64_t jobs = 0;
    std::uint64_t completed = 0;
    Duration responses;
    Duration cpu;
  };

  void count_for_user(const JobOutcome& job);

  std::size_t declared_classes_;
  RunResult totals_;
  Time last_outcome_;
  std::vector<Responses> responses_;
  std::vector<std::uint64_t> jobs_at_;
  double slowdowns_ = 0;
  std::map<std::string, OfUser> users_;
};

}  // namespace gridq::sim
