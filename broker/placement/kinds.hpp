// Run times of jobs that are likely to be alike: the tasks of one array, or single jobs of one
// name. A class can mix jobs of a millisecond with jobs of hours, so its mean is not enough.
#pragma once

#include <map>
#include <unordered_map>

#include "agents/average.hpp"
#include "broker/placement/placement.hpp"

namespace gridq {

class Kind {
 public:
  void add(Duration wall);
  void add_at(const Site& site, Duration wall);

  Duration run_time() const { return Duration{wall_.mean()}; }
  /// The mean over all resources, for one that has run none of them.
  Duration run_time_at(const Site& site) const;
  /// Its jobs differ so much that run times say little about the resources that they ran on.
  bool is_erratic() const;

 private:
  Average wall_;
  Average log_wall_;
  Average log_wall_squared_;
  std::unordered_map<std::size_t, Average> wall_at_;
};

class Kinds {
 public:
  /// Null until one of them has succeeded.
  const Kind* find(const JobView& job) const;
  void on_success(const Placed& attempt, Duration wall);

 private:
  using Key = std::tuple<ClassId, JobId, std::string>;
  using KeyView = std::tuple<ClassId, JobId, std::string_view>;

  static KeyView key_of(const JobView& job);

  std::map<Key, Kind, std::less<>> kinds_;
};

}  // namespace gridq
