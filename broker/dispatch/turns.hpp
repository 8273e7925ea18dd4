// Keeps jobs from starving. One that has gone without cores for many times its size gets a turn, in
// which one of its tasks goes ahead of others for a while. Jobs of each order of magnitude take
// their turns one at a time, the longest overdue first, which bounds what the others lose to them.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <unordered_map>

#include "broker/job.hpp"

namespace gridq {

class Turns {
 public:
  /// A task of the job, which may take `size`, is without cores.
  void watch(Job& job, Duration size, Time now);
  void forget(JobId job);

  /// Offers the turns that are owed. A job is watched no longer, whether or not it takes one.
  void offer(Time now, const std::function<bool(Job&, const JobTurn&)>& takes);
  /// If the job has a turn, that is over, and the next comes after `rest`.
  void end(JobId job, Duration rest, Time now);
  /// When the next is owed.
  Time next_time() const;

 private:
  struct Line {
    std::set<std::pair<Time, JobId>> overdue;
    JobId holder{};
    Time free_from = Time{} - forever;

    Time next_time() const;
  };

  struct Watched {
    Job* job = nullptr;
    Line* line = nullptr;
    Time overdue;
    Duration size;
  };

  std::map<int, Line> lines_;
  std::unordered_map<JobId, Watched> watched_;
};

}  // namespace gridq
