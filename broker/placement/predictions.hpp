// Run times predicted from a job's name and size, for the names where that has lately done better
// than the mean which the estimate would otherwise use.
#pragma once

#include "agents/average.hpp"
#include "broker/placement/placement.hpp"
#include "planner/prediction/run_times.hpp"

namespace gridq {

class Predictions {
 public:
  explicit Predictions(std::size_t classes) : classes_(classes) {}

  /// Null unless it beats the mean. It holds until the next job ends.
  const prediction::NamedRunTimes* trusted(const JobView& job) const;

  /// `mean` is what the job would have been estimated at without a prediction.
  void on_success(const Placed& attempt, Duration service, Duration mean);
  void recall(const HistoryRecord& record);

 private:
  /// While all jobs of a class have one name and one size, the mean says it all, at no cost.
  struct ClassMix {
    std::optional<std::pair<std::string, Bytes>> first;
    bool mixed = false;
  };

  struct Contest {
    Average prediction_error;
    Average mean_error;
    std::uint64_t rounds = 0;
  };

  void learn(const std::string& name, const std::string& resource, prediction::Sample sample,
             Duration mean);

  prediction::RunTimes times_;
  std::vector<ClassMix> classes_;
  std::map<std::string, Contest> contests_;
  /// The means that recalled jobs are held against, by class and resource.
  std::map<std::pair<std::string, std::string>, Average> recalled_means_;
};

}  // namespace gridq
