#include "broker/capacity/offers.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace gridq {
namespace {

using MachineKind = PlannedMachine::Kind;

/// A worker that must be started also costs while it starts, and while it idles afterwards.
constexpr double start_surcharge = 1.1;
/// Resources on which a task costs about the same share the work.
constexpr double about_the_same = 1.1;

double ranking_cost(const Offer& offer) {
  return offer.cost * (offer.machine->kind == MachineKind::orderable ? start_surcharge : 1);
}

Duration free_at(const Offer& offer, std::size_t slot) {
  return offer.machine->cores[(slot + 1) * offer.cpus - 1];
}

double tasks_in_slot(const Offer& offer, std::size_t slot, const Reckoning& reckoning) {
  const PlannedMachine& machine = *offer.machine;
  Duration start = std::max(free_at(offer, slot), reckoning.from + machine.lead);
  Duration end = std::min(reckoning.horizon, machine.closes);
  if (reckoning.is_cautious) {
    start += machine.doubt;
    end -= offer.length * offer.tail;
  }
  return std::max(std::floor((end - start) / (offer.length * reckoning.stretch)), 0.0);
}

double mean_cost_of(std::span<const Offer> tier) {
  double cost = 0;
  double rate = 0;
  for (const Offer& offer : tier) {
    const double tasks_per_second = static_cast<double>(offer.slots) / offer.length.value();
    cost += offer.cost * tasks_per_second;
    rate += tasks_per_second;
  }
  return rate > 0 ? cost / rate : 0;
}

/// Within a fifth of a percent. `suffices` must hold for all horizons from some one on.
std::optional<Duration> earliest_horizon(const auto& suffices) {
  double low = 1e-3;
  double high = 1e10;
  if (!suffices(Duration{high})) {
    return std::nullopt;
  }
  for (int halvings = 0; halvings < 14; ++halvings) {
    const double middle = std::sqrt(low * high);
    (suffices(Duration{middle}) ? high : low) = middle;
  }
  return Duration{high};
}

/// Returns when the last of them ends.
Duration book_on(const Offer& offer, const Reckoning& reckoning, double& tasks) {
  PlannedMachine& machine = *offer.machine;
  Duration last;
  for (std::size_t slot = 0; slot < offer.slots && tasks > 0; ++slot) {
    const double taken = std::min(tasks_in_slot(offer, slot, reckoning), tasks);
    if (taken == 0) {
      break;
    }
    tasks -= taken;
    const Duration end = free_at(offer, slot) + offer.length * (taken * reckoning.stretch);
    std::ranges::fill(std::span{machine.cores}.subspan(slot * offer.cpus, offer.cpus), end);
    last = std::max(last, end);
  }
  if (last > Duration{}) {
    std::ranges::sort(machine.cores);
  }
  return last;
}

}  // namespace

void PlannedMachine::book(std::uint32_t cpus, Duration time) {
  const auto taken = std::span{cores}.first(std::min<std::size_t>(cpus, cores.size()));
  const Duration end = taken.back() + time;
  std::ranges::fill(taken, end);
  const auto others = cores.begin() + std::ssize(taken);
  std::rotate(cores.begin(), others, std::lower_bound(others, cores.end(), end));
}

Offers::Offers(std::vector<Offer> offers, double base_price, double most_at_once, double& steps)
    : offers_(std::move(offers)), steps_(steps) {
  const auto is_dearer = [&](const Offer& offer) {
    return offer.machine->resource->asking_price() > base_price;
  };
  const auto is_at_hand = [&](const Offer& offer) {
    return !is_dearer(offer) && offer.machine->kind != MachineKind::orderable;
  };
  std::ranges::stable_sort(offers_, {}, [&](const Offer& offer) {
    return std::tuple{!is_at_hand(offer), is_dearer(offer), ranking_cost(offer),
                      offer.machine->kind};
  });
  for (Offer& offer : offers_) {
    offer.slots =
        static_cast<std::size_t>(std::min(static_cast<double>(offer.slots), most_at_once));
    most_at_once -=
        offer.machine->kind == MachineKind::successor ? 0 : static_cast<double>(offer.slots);
  }
  std::erase_if(offers_, [](const Offer& offer) { return offer.slots == 0; });

  auto next = std::ranges::find_if_not(offers_, is_at_hand);
  tiers_.emplace_back(offers_.begin(), next);
  while (next != offers_.end()) {
    // Each worker has a tier of its own, so that as few as possible are needed.
    const auto first = next;
    next = std::find_if(first + 1, offers_.end(), [&](const Offer& offer) {
      return first->machine->pool || offer.machine->pool ||
             offer.cost > first->cost * about_the_same;
    });
    tiers_.emplace_back(first, next);
    base_tiers_ += is_dearer(*first) ? 0U : 1U;
  }
}

Duration Offers::longest() const {
  return offers_.empty() ? Duration{} : std::ranges::max(offers_, {}, &Offer::length).length;
}

double Offers::capacity_of(std::span<const Offer> tier, const Reckoning& reckoning) const {
  double tasks = 0;
  for (const Offer& offer : tier) {
    // Slots that come free together take the same number.
    double each = 0;
    for (std::size_t slot = 0; slot < offer.slots; ++slot) {
      if (slot == 0 || free_at(offer, slot) != free_at(offer, slot - 1)) {
        each = tasks_in_slot(offer, slot, reckoning);
      }
      tasks += each;
    }
    steps_ += 1 + static_cast<double>(offer.slots) / 2;
  }
  return tasks;
}

std::size_t Offers::Allotment::reach() const {
  const auto last =
      std::ranges::find_if(tasks | std::views::reverse, [](double some) { return some > 0; });
  return static_cast<std::size_t>(last.base() - tasks.begin());
}

Offers::Allotment Offers::allot(double tasks, std::size_t tiers, const Reckoning& reckoning,
                                Funds funds) const {
  Allotment allotment{.tasks = std::vector<double>(tiers_.size()), .left = tasks};
  for (std::size_t index = 0; index < std::min(tiers, tiers_.size()) && allotment.left > 0;
       ++index) {
    add_to(allotment, index, capacity_of(tiers_[index], reckoning), funds);
  }
  return allotment;
}

void Offers::add_to(Allotment& allotment, std::size_t index, double room, Funds& funds) const {
  double taken = std::clamp(room, 0.0, allotment.left);
  if (const double cost = mean_cost_of(tiers_[index]); cost > 0) {
    const double affordable = std::max(std::floor(funds.budget / cost), 0.0);
    allotment.lacks_money = allotment.lacks_money || affordable < taken;
    taken = std::min(taken, affordable);
    if (const std::optional<std::size_t> pool = pool_of(index)) {
      taken = std::min(taken, std::max(std::floor(funds.pools[*pool] / cost), 0.0));
      funds.pools[*pool] -= taken * cost;
    }
    funds.budget -= taken * cost;
    allotment.cost += taken * cost;
  }
  allotment.tasks[index] += taken;
  allotment.left -= taken;
}

std::optional<std::size_t> Offers::pool_of(std::size_t tier) const {
  return tier > 0 ? tiers_[tier].front().machine->pool : std::nullopt;
}

std::optional<Duration> Offers::soonest(double tasks, std::size_t tiers, double stretch,
                                        const Funds& funds) const {
  return earliest_horizon([&](Duration horizon) {
    return allot(tasks, tiers, {horizon, stretch}, funds).left == 0;
  });
}

Offers::Allotment Offers::postpone(Allotment wanted, const Allotment& certain,
                                   const Reckoning& later) const {
  for (std::size_t first = 1, end = 1; first < wanted.reach(); first = end) {
    double spare = 0;
    for (;
         end < tiers_.size() && (end == first || (pool_of(end) && pool_of(end) == pool_of(first)));
         ++end) {
      spare += capacity_of(tiers_[end], later) - wanted.tasks[end];
    }
    for (std::size_t index = first; index < end && spare >= 0; ++index) {
      wanted.tasks[index] = certain.tasks[index];
    }
  }
  return wanted;
}

void Offers::add_last_chances(Allotment& allotment, const Reckoning& hopeful, Funds funds) const {
  funds.budget -= allotment.cost;
  for (std::size_t index = 1; index < tiers_.size() && allotment.left > 0; ++index) {
    add_to(allotment, index, capacity_of(tiers_[index], hopeful) - allotment.tasks[index], funds);
  }
}

Offers::Booked Offers::book(const Allotment& allotment, const Reckoning& reckoning,
                            Funds& funds) const {
  Booked booked;
  for (std::size_t index = 0; index < allotment.reach(); ++index) {
    const std::span<const Offer> tier = tiers_[index];
    double tasks = allotment.tasks[index];
    if (tasks == 0) {
      continue;
    }
    // The tasks spread over the tier, as they will when they are placed.
    const Duration level = *earliest_horizon([&](Duration horizon) {
      return horizon >= reckoning.horizon ||
             capacity_of(tier, {horizon, reckoning.stretch}) >= tasks;
    });
    for (const Offer& offer : tier) {
      const double before = tasks;
      booked.end = std::max(booked.end, book_on(offer, {level, reckoning.stretch}, tasks));
      PlannedMachine& machine = *offer.machine;
      if (tasks == before || !machine.pool) {
        continue;
      }
      funds.pools[*machine.pool] -= (before - tasks) * offer.cost;
      booked.counts_on_workers = booked.counts_on_workers || machine.kind != MachineKind::present;
      if (machine.kind == MachineKind::coming) {
        machine.longest = std::max(machine.longest.value_or(Duration{}), offer.length);
      }
    }
  }
  funds.budget -= allotment.cost;
  return booked;
}

void Offers::ask_for_workers(const Allotment& allotment) const {
  for (std::size_t index = 1; index < allotment.reach(); ++index) {
    const Offer& offer = tiers_[index].front();
    if (PlannedMachine& machine = *offer.machine;
        allotment.tasks[index] > 0 && machine.kind >= MachineKind::coming) {
      machine.kind = MachineKind::coming;
      machine.longest = std::max(machine.longest.value_or(Duration{}), offer.length);
    }
  }
}

}  // namespace gridq
