// How long a job would take on a resource, from the reports that come with results.
#pragma once

#include <unordered_set>

#include "broker/placement/kinds.hpp"

namespace gridq {

/// From a core coming free to its next job being there: two messages and a commit.
inline constexpr Duration turnaround{0.025};

/// What is worked out once about a job, for all its estimates.
struct Prospect {
  const JobView* job = nullptr;
  const Kind* kind = nullptr;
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

  Duration service() const { return input + cpu + output; }
  Duration response() const { return service() + wait; }
  /// The time between results while the resource is kept busy with such jobs.
  Duration pace(double cores) const { return std::max({input, cpu / cores, output}); }
};

class Estimator {
 public:
  explicit Estimator(std::size_t classes) : classes_(classes) {}

  Prospect prospect_of(const JobView& job) const;
  Estimate estimate(const Prospect& prospect, const Site& site, Time now);

  void on_placed(const Placed& attempt);
  /// The attempt will not meet its deadline. Saying so twice does no harm.
  void on_doomed(const Placed& attempt);
  void on_ended(const Placed& attempt, const Result* result, Time now);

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
  };

  struct SiteView {
    std::vector<ClassAtSite> classes;
    Time reported;
  };

  SiteView& view_of(const Site& site);
  ClassAtSite& class_at_site(const Placed& attempt);
  Duration cpu_time(const SiteView& view, std::size_t job_class) const;
  /// The stage that limits how fast the resource works off jobs of the class.
  Duration bottleneck(const Site& site, std::size_t job_class, Duration cpu) const;
  /// `freshness` is the weight of the latest report against the usual ones.
  Duration wait_at(const Prospect& prospect, const Site& site, const SiteView& view, Duration cpu,
                   double freshness) const;

  std::vector<ClassProfile> classes_;
  std::vector<SiteView> sites_;
  Kinds kinds_;
  std::unordered_set<Ticket> doomed_;
};

}  // namespace gridq
