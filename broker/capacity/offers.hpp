// What each machine, present or still to be started, could do for one job, and at what cost.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "broker/placement/placement.hpp"

namespace gridq {

/// A resource or a worker in a plan. All times count from the plan's present.
struct PlannedMachine {
  /// A successor takes the place of a worker whose life ends, and is not ordered before that.
  enum class Kind : std::uint8_t { present, successor, coming, orderable };

  const ResourceView* resource = nullptr;
  Kind kind{};
  /// When each is through with what is booked so far, ascending.
  std::vector<Duration> cores;
  Duration closes = forever;
  /// From an order until it is there, if it has to be ordered,
  Duration lead;
  /// and how much later than expected it may come.
  Duration doubt;
  std::optional<std::size_t> pool;
  /// Of the worker, or 0 if it has none yet.
  std::uint32_t number = 0;
  /// The longest task of the jobs that want it now, if any does.
  std::optional<Duration> longest;

  /// A task that is there already.
  void book(std::uint32_t cpus, Duration time);
};

struct Offer {
  PlannedMachine* machine = nullptr;
  std::uint32_t cpus = 1;
  /// How many tasks it runs at once.
  std::size_t slots = 0;
  /// Of one task.
  Duration length;
  double cost = 0;
  /// By this share of its length, the last task may overrun.
  double tail = 0;
};

/// How the capacity of an offer is reckoned.
struct Reckoning {
  Duration horizon;
  /// Tasks take so many times their length.
  double stretch = 1;
  /// It allows for tails, and for workers that come late.
  bool is_cautious = false;
  /// Nothing is started or ordered before this.
  Duration from;
};

/// What a job's budget and each pool's cap leave.
struct Funds {
  double budget = no_budget;
  std::vector<double> pools;
};

/// A job's offers in tiers, the one to use first at the front. That one has the machines at the
/// base price that need not be ordered. Those that must be follow singly, and then the dearer ones,
/// by what a task costs there.
class Offers {
 public:
  struct Allotment {
    /// By tier.
    std::vector<double> tasks;
    double left = 0;
    double cost = 0;
    bool lacks_money = false;

    /// The tiers up to the last that gets any.
    std::size_t reach() const;
  };

  struct Booked {
    Duration end;
    bool counts_on_workers = false;
  };

  /// At most `most_at_once` tasks run, on the offers that come first. `steps` counts the work.
  Offers(std::vector<Offer> offers, double base_price, double most_at_once, double& steps);

  std::size_t tiers() const { return tiers_.size(); }
  std::size_t base_tiers() const { return base_tiers_; }
  std::span<const Offer> tier(std::size_t index) const { return tiers_[index]; }
  Duration longest() const;

  /// Fills the first so many tiers in turn.
  Allotment allot(double tasks, std::size_t tiers, const Reckoning& reckoning, Funds funds) const;
  /// The earliest horizon at which they take all the tasks, if there is one.
  std::optional<Duration> soonest(double tasks, std::size_t tiers, double stretch,
                                  const Funds& funds) const;
  /// A resource's tier or a pool's tiers get what is `certain`, in place of what is `wanted`, if
  /// they could still take all of that under the `later` reckoning.
  Allotment postpone(Allotment wanted, const Allotment& certain, const Reckoning& later) const;
  /// Tasks that are left go to the tiers that could end them in time only if all goes well.
  void add_last_chances(Allotment& allotment, const Reckoning& hopeful, Funds funds) const;
  /// Later jobs find the machines so much fuller.
  Booked book(const Allotment& allotment, const Reckoning& reckoning, Funds& funds) const;
  /// The workers that it counts on are to be started, or kept coming.
  void ask_for_workers(const Allotment& allotment) const;

 private:
  void add_to(Allotment& allotment, std::size_t index, double room, Funds& funds) const;
  std::optional<std::size_t> pool_of(std::size_t tier) const;
  double capacity_of(std::span<const Offer> tier, const Reckoning& reckoning) const;

  std::vector<Offer> offers_;
  std::vector<std::span<const Offer>> tiers_;
  std::size_t base_tiers_ = 1;
  double& steps_;
};

}  // namespace gridq
