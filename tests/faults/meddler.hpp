// The users and the operator of a grid in a storm: they hold, release and edit jobs, pause all
// starts, and reload the config.
#pragma once

#include "tests/faults/audit.hpp"
#include "tests/faults/storm.hpp"

namespace gridq::testing {

class Meddler {
 public:
  Meddler(FakeGrid& grid, Audit& audit, StormCounts& counts, std::uint64_t seed)
      : grid_(grid), audit_(audit), counts_(counts), random_(seed, "meddler") {}

  People draw_people();
  JobTerms with_user(JobTerms terms);
  /// May do one thing.
  void meddle(const std::vector<JobId>& jobs);
  void reload_some(const std::map<std::string, Capacity>& resources);
  void release_all(const std::vector<JobId>& jobs);

 private:
  std::uint32_t below(std::uint32_t count) {
    return static_cast<std::uint32_t>(random_.below(count));
  }
  void revise(JobId job, const JobTerms& terms);
  void hold(JobId job, JobTerms terms);
  void release(JobId job, JobTerms terms);
  void edit(const JobView& job);
  void reload();

  FakeGrid& grid_;
  Audit& audit_;
  StormCounts& counts_;
  Random random_;
};

}  // namespace gridq::testing
