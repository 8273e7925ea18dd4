// How the classes share one link or one resource's cores. The same policies serve both.
#pragma once

#include <optional>
#include <vector>

#include "agents/config/settings.hpp"
#include "agents/learning/learned.hpp"
#include "agents/rank.hpp"
#include "base/random.hpp"
#include "messages/packet.hpp"

namespace gridq {

/// Jobs are served in lanes: one for each class, and a last, spare one for demoted jobs.
/// Under provisioning a share is a weight. Under reservation it is the fraction of the capacity
/// that the lane gets and cannot exceed; a lane with none gets what the others leave.
using Shares = std::vector<double>;

struct ClassLoad {
  /// Those that are present and not demoted.
  std::size_t jobs = 0;
  Time earliest_deadline = never;
  /// How long a job of the class takes here when it has a server to itself; 0 while unknown.
  Duration service;
};

struct Load {
  std::vector<ClassLoad> classes;
  /// A link is one server, and so is each core.
  double servers = 1;
  /// The class of the job that left last.
  std::size_t departed = 0;
  Time now;
};

class Sharing {
 public:
  /// The order within a class. `equal` knows no classes, and serves all jobs at once.
  enum class Order : std::uint8_t { equal, arrival, deadline };

  virtual ~Sharing() = default;

  virtual Order order() const = 0;
  /// Asked whenever the load may have changed. `shares` has a place for each lane.
  virtual void apportion(const Load& load, Shares& shares) = 0;
  /// Whether a job should give way to those that can still meet their deadlines.
  virtual bool demotes(Duration /*time_left*/, Duration /*service_left*/) const { return false; }

  /// A policy that has one gives a resource's cores to tasks in their order, and not to classes.
  /// Of the three calls above, only links then make any.
  virtual std::optional<Tactic> tactic() const { return std::nullopt; }

  /// `load` is what the job leaves behind.
  virtual void on_departure(Ticket /*ticket*/, Time /*deadline*/, const Load& /*load*/,
                            Time /*now*/) {}
  /// At the job's result or its deadline, whichever is first. `present` tells whether it has yet
  /// to depart.
  virtual void on_reward(Ticket /*ticket*/, bool /*met*/, bool /*present*/) {}
  /// At its result, however late. `spent` is as in agents/learning/reward.hpp.
  virtual void on_grade(Ticket /*ticket*/, double /*spent*/) {}

  /// Makes the calls above that a broker's notice asks for.
  void on_notice(const Notice& notice, bool present) {
    const bool met = notice.kind == Notice::Kind::met;
    if (notice.kind != Notice::Kind::withdrawn) {
      on_reward(notice.ticket, met, present);
    }
    if (met || notice.spent > 0) {
      on_grade(notice.ticket, notice.spent);
    }
  }

  /// Writes over the entries that it knows, and leaves the others.
  virtual void save(LearnedTable& /*table*/) const {}
  virtual void load(const LearnedTable& /*table*/) {}
};

struct SharingContext {
  const AgentSettings& settings;
  Allocation allocation;
  Random random;
  /// The neighbour that the link leads to. A resource's cores have none.
  std::optional<AgentId> neighbour;
};

}  // namespace gridq
