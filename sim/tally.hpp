// Counts the outcomes of a run as they come.
#pragma once

#include <map>

#include "agents/config/settings.hpp"
#include "messages/job.hpp"
#include "sim/run_result.hpp"

namespace gridq::sim {

class Tally {
 public:
  explicit Tally(const Classes& classes);

  void count(ClassId job_class, const TaskRecord& outcome, Time submitted, Time now);
  void count_rejected(ClassId job_class);

  Time last_outcome() const { return last_outcome_; }
  std::uint64_t jobs_at(const std::string& resource) const;
  /// Without the resources, whose use the executors know.
  RunResult result();

 private:
  std::size_t declared_classes_;
  RunResult totals_;
  Time last_outcome_;
  std::vector<std::vector<Duration>> responses_;
  std::map<std::string, std::uint64_t> jobs_at_;
};

}  // namespace gridq::sim
