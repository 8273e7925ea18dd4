// How long a job would take on a resource, from the reports that come with results.
#pragma once

#include <unordered_map>
#include <unordered_set>

#include "broker/placement/kinds.hpp"
#include "broker/placement/predictions.hpp"

namespace gridq {

/// From a core coming free to its next job being there: two messages and a commit.
inline constexpr Duration turnaround{0.025};

/// What is worked out once about a job, for all its estimates.
struct Prospect {
  const JobView* job = nullptr;
  const Kind* kind = nullptr;
  /// Null unless its name and size say more than a mean does.
  const prediction::NamedRunTimes* times = nullptr;
  /// The time scale that matters to it: old reports fade over this.
  Duration horizon;
  /// It cannot meet its deadline, so it will get only what other jobs leave.
  bool doomed = false;
};

struct Estimate {
  /// Whether the resource has ever finished a job of the class. If not, `cpu` is a guess.
  bool known = false;
  Duration input;
  Duration cpu;
  Duration output;
  Duration wait;
  /// This broker's threads there that the job would queue behind.
  double rivals = 0;
  /// How long they have gone without any of them ending.
  Duration silence;
  /// What `cpu` comes from, if that is a prediction; else 0.
  Duration predicted;

  Duration service() const { return input + cpu + output; }
  Duration response() const { return service() + wait; }
  /// The time between results while the resource is kept busy with such jobs.
  Duration pace(double cores) const { return std::max({input, cpu / cores, output}); }
};

class Estimator {
 public:
  explicit Estimator(const AgentSettings& settings);

  Prospect prospect_of(const JobView& job) const;
  Estimate estimate(const Prospect& prospect, const Site& site, Time now);

  void on_placed(const Placed& attempt);
  /// The attempt will not meet its deadline. Saying so twice does no harm.
  void on_doomed(const Placed& attempt);
  void on_ended(const Placed& attempt, const Result* result, Time now);
  void recall(const HistoryRecord& record);

 private:
  struct ClassProfile {
    Average input;
    Average cpu;
    Average output;
    Average service;
  };

  struct ClassAtSite {
    Duration cpu;
    bool tried = false;
    double others = 0;
    Average usual_others;
    double doomed_threads = 0;
    /// When a job last ended there, or came to a free core.
    Time progressed;
    /// Of this broker's jobs there that have a prediction. The doomed count as they do in a wait.
    double predicted_threads = 0;
    Duration predicted_work;
  };

  struct SiteView {
    std::vector<ClassAtSite> classes;
    Time reported;
  };

  struct Predicted {
    Duration time;
    double threads = 0;
  };

  SiteView& view_of(const Site& site);
  ClassAtSite& class_at_site(const Placed& attempt);
  Duration cpu_time(const SiteView& view, std::size_t job_class) const;
  Duration mean_time(const JobView& job, const Kind* kind, const Site& site);
  void weigh_predicted(const Placed& attempt, double share);
  /// The stage that limits how fast the resource works off jobs of the class.
  Duration bottleneck(const Site& site, std::size_t job_class, Duration cpu) const;
  /// `freshness` is the weight of the latest report against the usual ones.
  Duration wait_at(const Prospect& prospect, const Site& site, const SiteView& view, Duration cpu,
                   double freshness) const;

  std::vector<ClassProfile> classes_;
  std::vector<SiteView> sites_;
  Kinds kinds_;
  std::unordered_set<Ticket> doomed_;
  std::optional<Predictions> predictions_;
  std::unordered_map<Ticket, Predicted> predicted_;
};

}  // namespace gridq
