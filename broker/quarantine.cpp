#include "broker/quarantine.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace gridq {
namespace {

constexpr std::size_t kept_of_each = 16;
constexpr std::size_t kept_in_all = 256;
constexpr unsigned fewest_failures = 3;
/// Some jobs fail by themselves even where none has been seen to.
constexpr double lowest_failure_rate = 0.01;
/// A resource is blamed only for a record that chance would give less often than this.
constexpr double significance = 5e-4;
/// A job that has run this many times as long as the failures did is not failing in their way.
constexpr double outlasting = 10;
/// A first term is as long as a failure took, within these limits.
constexpr Duration shortest_first_term{30};
constexpr Duration longest_first_term{300};
constexpr unsigned most_doublings = 4;

/// The chance of `least` or more failures among `trials`.
double binomial_tail(unsigned least, unsigned trials, double rate) {
  double tail = 0;
  double ways = 1;
  for (unsigned failures = trials; failures >= least && failures > 0; --failures) {
    tail += ways * std::pow(rate, failures) * std::pow(1 - rate, trials - failures);
    ways *= static_cast<double>(failures) / (trials - failures + 1);
  }
  return tail;
}

template <class Item>
void remember(std::deque<Item>& latest, const Item& item, std::size_t most) {
  latest.push_back(item);
  if (latest.size() > most) {
    latest.pop_front();
  }
}

}  // namespace

void Quarantine::on_outcome(ResourceState& resource, const Placed& attempt, bool failed, Time now) {
  records_.resize(roster_.resources().size());
  Record& record = records_[resource.index];
  const Outcome outcome{resource.index, attempt.job->id, failed, now, now - attempt.sent};
  remember(record.latest, outcome, kept_of_each);
  remember(outcomes_, outcome, kept_in_all);
  if (!failed) {
    if (record.relapses > 0 && std::ranges::none_of(record.latest, &Outcome::failed)) {
      record.relapses = 0;
    }
    return;
  }
  pardon_the_blameless();
  if (resource.aside_until) {
    return;
  }
  const Charge charge = charge_against(resource);
  if (is_damning(resource, charge) && another_does_better(resource, charge, now) && has_room()) {
    set_aside(resource, charge, now);
  }
}

/// Whether the job fails on other resources at least as often as it succeeds there.
bool Quarantine::fails_elsewhere(const Outcome& failure) const {
  unsigned failed = 0;
  unsigned succeeded = 0;
  for (const Outcome& other : outcomes_) {
    if (other.job == failure.job && other.resource != failure.resource) {
      ++(other.failed ? failed : succeeded);
    }
  }
  return failed > 0 && failed >= succeeded;
}

Quarantine::Charge Quarantine::charge_against(const ResourceState& resource) const {
  Charge charge;
  for (const Outcome& outcome : records_[resource.index].latest) {
    if (outcome.failed && !fails_elsewhere(outcome)) {
      ++charge.failures;
      charge.since = std::min(charge.since, outcome.ended);
      charge.longest = std::max(charge.longest, outcome.took);
    }
    charge.outcomes += charge.failures > 0 ? 1 : 0;
  }
  return charge;
}

double Quarantine::failure_rate_elsewhere(const ResourceState& resource, Time since) const {
  double failed = 0;
  double all = 0;
  for (const Outcome& other : outcomes_) {
    if (other.resource != resource.index && other.ended >= since &&
        !roster_.resources()[other.resource].aside_until) {
      failed += other.failed ? 1 : 0;
      all += 1;
    }
  }
  return all > 0 ? failed / all : 0;
}

bool Quarantine::is_damning(const ResourceState& resource, const Charge& charge) const {
  if (charge.failures < fewest_failures) {
    return false;
  }
  // Bad jobs may have begun to come only lately, and then the longer history is too kind.
  const double rate =
      std::max({failure_rate_elsewhere(resource, Time{} - forever),
                failure_rate_elsewhere(resource, charge.since), lowest_failure_rate});
  return binomial_tail(charge.failures, charge.outcomes, rate) < significance;
}

/// Without a resource on which jobs go well meanwhile, the jobs may be what is wrong.
bool Quarantine::another_does_better(const ResourceState& resource, const Charge& charge,
                                     Time now) const {
  return std::ranges::any_of(roster_.resources(), [&](const ResourceState& other) {
    const std::deque<Outcome>& latest = records_[other.index].latest;
    const bool succeeded =
        !latest.empty() && !latest.back().failed && latest.back().ended >= charge.since;
    const bool outlasts = other.outstanding > 0 && other.reachable &&
                          now - other.quiet_since > charge.longest * outlasting;
    return &other != &resource && (succeeded || outlasts);
  });
}

/// At most half of the grid is ever set aside.
bool Quarantine::has_room() const {
  const auto usable = std::ranges::count_if(roster_.resources(), &ResourceState::usable);
  return 2 * (std::ssize(aside_) + 1) <= usable;
}

void Quarantine::set_aside(ResourceState& resource, const Charge& charge, Time now) {
  const unsigned doublings = std::min(records_[resource.index].relapses++, most_doublings);
  const Duration first_term = std::clamp(charge.longest, shortest_first_term, longest_first_term);
  resource.aside_until = now + first_term * (1U << doublings);
  resource.aside_reason =
      fmt::format("{} of its last {} jobs failed", charge.failures, charge.outcomes);
  ++resource.times_aside;
  aside_.push_back(&resource);
  roster_.note_change();
}

/// A job may turn out to fail everywhere only after the quickest resource took the blame.
void Quarantine::pardon_the_blameless() {
  for (ResourceState* resource : std::vector{aside_}) {
    if (charge_against(*resource).failures < fewest_failures) {
      records_[resource->index].relapses = 0;
      take_back(*resource);
    }
  }
}

void Quarantine::take_back(ResourceState& resource) {
  resource.aside_until.reset();
  std::erase(aside_, &resource);
  roster_.note_change();
}

Time Quarantine::review(Time now) {
  Time next = never;
  for (ResourceState* resource : std::vector{aside_}) {
    if (*resource->aside_until <= now) {
      take_back(*resource);
    } else {
      next = std::min(next, *resource->aside_until);
    }
  }
  return next;
}

}  // namespace gridq
