// What each user has of the grid and has lately had, and the handicaps that follow from that.
// docs/sharing.md explains the rules.
#pragma once

#include <array>
#include <map>
#include <set>

#include "broker/dispatch/assignment.hpp"

namespace gridq {

/// Each entry is for tasks of one scale of run time, and covers those that are not much longer. So
/// a user's long jobs do not count against that user's short ones.
using ByScale = std::array<double, 12>;

struct Account {
  std::uint16_t number = 0;
  UserSettings settings;
  /// Of its tasks that are on resources.
  std::uint64_t tasks = 0;
  std::uint64_t cpus = 0;
  std::uint64_t gpu_parts = 0;
  /// The portions of the grid that its tasks have: those that are not paused, and those that run.
  ByScale placed{};
  ByScale running{};
  /// In seconds of the whole grid, divided by its weight, until `settled`.
  ByScale used{};
  Time settled;
  /// As of the last review: its share over the mean share of the users with work,
  double weight = 1;
  /// whether it is one of them, and whether some of that work waits for cores.
  bool has_work = false;
  bool waits = false;

  double used_at(std::size_t scale, Time now) const {
    return used[scale] + std::max(running[scale], 0.0) / weight * (now - settled).value();
  }
  bool lacks_cpus_for(const Needs& needs) const {
    return static_cast<double>(cpus + needs.cpus) > settings.max_cpus;
  }
  bool lacks_gpus_for(const Needs& needs) const {
    return needs.gpus > 0 &&
           static_cast<double>(gpu_parts + needs.gpu_parts()) / parts_per_gpu > settings.max_gpus;
  }
  double gpus() const { return static_cast<double>(gpu_parts) / parts_per_gpu; }
};

class FairShare {
 public:
  /// What a review goes by.
  struct Survey {
    /// Those with tasks that could use a resource, and have none or are paused.
    std::set<const Account*> waiting;
    /// Of the tasks on resources, weighted by their portions.
    Duration mean_length;
  };

  /// Unless it `is_on` it keeps the accounts, for the caps, and gives no handicaps.
  FairShare(People people, bool is_on) : people_(std::move(people)), is_on_(is_on) {}

  Account& account_of(const std::string& user);
  const std::map<std::string, Account>& accounts() const { return accounts_; }
  /// Several users have work.
  bool is_contested() const { return is_on_ && busy_users_ > 1; }

  /// An assignment is taken out while its state or its loans change.
  void count(const Assignment& task, int sign, Time now);
  /// For a task of that length, or the time that it is allowed if that is less. One with a turn
  /// goes by the shortest that its user runs.
  static std::size_t scale_of(const Account& account, Duration length, const Claim& claim);
  /// Sets `handicap` and `borrows` in the present claim of a task that takes about `length`.
  /// A forecast gives its own copy of the job's account.
  void weigh(Claim& claim, const Job& job, Duration length, std::size_t scale, Time now,
             const Account* copy = nullptr) const;

  /// Lets old use fade, and finds out who competes.
  void review(const Survey& survey, Time now);
  /// While it is contested, handicaps hold for about this long.
  Duration review_interval() const { return horizon_ / 4; }

  /// Of a broker that stopped `age` ago.
  void restore(const std::string& user, const ByScale& used, Duration age);

 private:
  void forgive(Time now);
  double least_waiting_use() const;

  People people_;
  bool is_on_;
  std::map<std::string, Account> accounts_;
  std::size_t busy_users_ = 0;
  double waiting_users_ = 0;
  /// What a user holds now counts as if it had been held this long.
  Duration horizon_{1};
  /// The use of the user who waits and has had least.
  double level_ = 0;
  std::optional<Time> reviewed_;
};

}  // namespace gridq
