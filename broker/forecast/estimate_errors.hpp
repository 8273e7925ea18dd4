// How the times of tasks have differed from the estimator's. Its own spread starts wide, so that a
// new program is placed with care; a forecast needs the plain measure.
#pragma once

#include <unordered_map>

#include "agents/average.hpp"
#include "broker/dispatch/assignment.hpp"
#include "broker/dispatch/estimator.hpp"

namespace gridq {

class EstimateErrors {
 public:
  /// The first two are standard deviations of logarithms.
  struct Doubt {
    /// Among the job's tasks.
    double scatter = 0;
    /// Of the estimate, for all of them alike.
    double level = 0;
    /// Time on the wall for each second of estimate, which leaves out waits for a busy processor.
    double stretch = 1;
    /// One of its own tasks has completed.
    bool has_own_results = false;
  };

  Doubt doubt_of(const JobView& job) const;
  /// How much longer than it runs a task keeps its cores.
  Duration overhead() const { return Duration{overhead_.mean()}; }

  /// These two come before the estimator learns the same.
  void on_result(const Estimator& estimator, const Assignment& task, const Usage& usage, Time now);
  void recall(const Estimator& estimator, const HistoryRecord& record);
  void on_closed(JobId job) { arrays_.erase(job); }

 private:
  struct Squares {
    Average mean{0.1};
    double count = 0;

    void add(double error);
  };

  struct OfProgram {
    /// Of each job's first result, and of the later ones of arrays.
    Squares first;
    Squares later;
    Average stretch{0.2};
  };

  void learn(const Estimator& estimator, const JobView& job, const ResourceView& resource,
             const Usage& usage, bool is_first);

  std::unordered_map<std::string, OfProgram> programs_;
  std::unordered_map<JobId, Squares> arrays_;
  Average overhead_{0.05};
  JobId last_recalled_{};
};

}  // namespace gridq
