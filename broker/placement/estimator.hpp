// How long a job would take on a resource, from the reports that come with results.
#pragma once

#include "agents/average.hpp"
#include "broker/placement/placement.hpp"

namespace gridq {

struct Estimate {
  /// Whether the resource has ever finished a job of the class. If not, `cpu` is a guess.
  bool known = false;
  Duration input;
  Duration cpu;
  Duration output;
  Duration wait;

  Duration service() const { return input + cpu + output; }
  Duration response() const { return service() + wait; }
};

class Estimator {
 public:
  explicit Estimator(std::size_t classes) : classes_(classes) {}

  /// `horizon` is the time scale that matters to the job: old reports fade over it.
  Estimate estimate(const JobView& job, const Site& site, Duration horizon, Time now);
  /// Over all resources; 0 while unknown.
  Duration typical_cpu(ClassId job_class) const {
    return Duration{classes_[index_of(job_class)].cpu.mean()};
  }

  void on_placed(const Placed& attempt);
  void on_late(const Placed& attempt);
  void on_ended(const Placed& attempt, const Result* result, Time now);

 private:
  struct ClassProfile {
    Average input;
    Average cpu;
    Average output;
  };

  struct ClassAtSite {
    Duration cpu;
    double others = 0;
    Average usual_others;
    double late_threads = 0;
  };

  struct SiteView {
    std::vector<ClassAtSite> classes;
    Time reported;
  };

  SiteView& view_of(const Site& site);
  Duration cpu_time(const SiteView& view, std::size_t job_class) const;
  /// The stage that limits how fast the resource works off jobs of the class.
  Duration bottleneck(const Site& site, const SiteView& view, std::size_t job_class) const;

  std::vector<ClassProfile> classes_;
  std::vector<SiteView> sites_;
};

}  // namespace gridq
