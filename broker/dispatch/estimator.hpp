// How long a task will run, and on how much memory, from the tasks of its name that have ended.
//
// The logarithm of a run time is taken to be the sum of three terms: the program's, the resource's,
// and one for that program on that resource. Each result moves each term by how unsure it is.
#pragma once

#include <array>
#include <cmath>
#include <map>
#include <unordered_map>

#include "broker/dispatch/predictions.hpp"

namespace gridq {

class Estimator {
 public:
  explicit Estimator(const PolicySettings& policy);

  /// A Forecast with what it was made from. It holds until the estimator next learns anything.
  struct Prospect;
  Prospect prospect_of(const JobView& job) const;
  Estimate estimate(const Prospect& prospect, const JobView& job,
                    const ResourceView& resource) const;

  /// Over all programs, against a resource of which nothing is known.
  double speed_of(AgentId resource) const;

  void on_result(const Placed& attempt, const Result& result);
  /// It has run so long, and has not ended.
  void on_progress(const Placed& attempt, Duration attained);
  void on_closed(JobId job) { arrays_.erase(job); }
  void recall(const HistoryRecord& record);

 private:
  struct Term {
    double mean = 0;
    double variance = 0;

    /// A Kalman step. `drift` is how much less sure it becomes until the next.
    void correct(double error, double total_variance, double drift);
  };

  /// Of a name, or of tasks that are more alike than that: those of one array, or those that ask
  /// for the same cpus and time limit.
  struct Habit {
    Term level;
    /// The other two terms, on the resources that it has lately run on.
    Average places{0.2};
    Average scatter{0.1};
    Average output{0.1};
    Bytes memory;
  };

  /// Of a program and a resource.
  struct Pairing : Term {
    /// How far the last two runs were above their habit's level.
    std::array<double, 2> latest{-HUGE_VAL, -HUGE_VAL};
  };

  using Request = std::pair<std::uint32_t, Duration>;

  struct Program {
    Habit habit;
    std::map<Request, Habit> by_request;
    std::unordered_map<AgentId, Pairing> on;
    std::uint64_t used = 0;
  };

  struct Sample {
    const std::string& name;
    Request request;
    /// Of its array, if it has one.
    std::optional<JobId> array;
    AgentId resource{};
    Duration time;
  };

  static Sample sample_of(const Placed& attempt, Duration time);
  void learn_success(const Sample& sample, const std::string& resource, Bytes size, Bytes memory,
                     Bytes output);
  void learn_if_longer(const Placed& attempt, Duration time);
  /// Returns the habits that it has moved.
  std::array<Habit*, 2> learn(const Sample& sample);
  Duration time_on(const Program& program, const Habit& habit, AgentId resource) const;
  void forget_older_half();

  std::unordered_map<std::string, Program> programs_;
  std::unordered_map<JobId, Habit> arrays_;
  std::unordered_map<AgentId, Term> resources_;
  /// The logarithms of programs' first times.
  Average first_runs_{0.1};
  std::size_t terms_ = 0;
  std::uint64_t samples_ = 0;
  std::optional<Predictions> predictions_;
};

struct Estimator::Prospect : Forecast {
  const Program* program = nullptr;
  const Habit* habit = nullptr;
  /// Null unless the size of its input tells more.
  const prediction::NamedRunTimes* curves = nullptr;
};

}  // namespace gridq
