#include "agents/rank.hpp"

#include <algorithm>
#include <cmath>

namespace gridq {
namespace {

/// With `quickest_first`, each second that a task needs counts as this much more time left.
constexpr double length_weight = 4;
/// A task that has outlasted its estimate is taken to need this share of it yet.
constexpr double overrun_share = 0.1;
/// One that has run stays timely for this share of its length longer, since it may be nearly done.
constexpr double grace_share = 0.2;

/// By these factors a task must be more pressing than another to overtake it.
constexpr double timely_lead = 1.1;
constexpr double late_lead = 2;
constexpr double untimed_lead = 16;
constexpr double lead_over_a_deadline = 8;
constexpr double fair_share_lead = 3;
/// Without a deadline at stake, nobody gains enough from pausing a task that is shorter.
constexpr Duration worth_pausing{10};

// What the tasks that have started may hold, once a task has joined them by overtaking.
constexpr std::uint32_t timely_threads_per_core = 8;
constexpr std::uint32_t other_threads_per_core = 3;
constexpr double timely_share_of_memory = 0.75;
constexpr double other_share_of_memory = 0.5;

bool has_turn(const Claim& claim, Duration attained) { return attained < claim.turn_length; }

/// A learner leaves the plain tactic when many deadlines are missed. Late tasks then get no
/// favours.
bool is_strict(const Tactic& tactic) { return tactic.quickest_first; }

Duration grace_of(const Claim& claim, Duration attained, const Tactic& tactic) {
  return is_strict(tactic) ? Duration{} : std::min(attained, claim.size) * grace_share;
}

/// From a quarter of its allowance to twice that allowance: lowest for a task that has only just
/// become late and has little left to do. So it stays ahead of deadlines that are much further off.
Duration late_key(const Claim& claim, Duration attained) {
  const Duration overdue = std::max(Duration{} - claim.time_left, Duration{});
  const Duration rest = std::max(claim.size - attained, attained / 2);
  return claim.allowed * (0.25 + 0.75 * (overdue / (overdue + claim.allowed))) +
         std::min(rest, claim.allowed);
}

/// As if its user were the only one.
Rank own_rank(const Claim& claim, Duration attained, const Tactic& tactic) {
  if (has_turn(claim, attained)) {
    return {claim.turn_time_left > Duration{} ? Band::late : Band::timely, {}, true, true};
  }
  if (claim.time_left == forever) {
    return {Band::untimed, length_of(claim.size, attained) * implied_allowance};
  }
  const Duration needed =
      std::max(claim.least_run_time - attained, claim.least_run_time * overrun_share);
  if (claim.time_left + grace_of(claim, attained, tactic) <= needed) {
    return {Band::late, late_key(claim, attained), true};
  }
  // Its patience runs only while it does not, and was reckoned on a size that may prove wrong.
  return {
      Band::timely, claim.time_left + needed * (tactic.quickest_first ? length_weight : 0),
      claim.patience + attained <= Duration{} || attained > claim.size * 2 || is_strict(tactic)};
}

/// A deadline that is far off, for the job's size, can wait until it is due.
bool borrows_now(const Claim& claim, const Rank& rank) {
  return claim.borrows && rank.band == Band::timely && !rank.has_turn &&
         (rank.due || claim.allowed < claim.size * implied_allowance);
}

}  // namespace

Time strictly_after(Time now, Duration span) {
  return std::max(now + span, Time{std::nextafter(now.seconds(), never.seconds())});
}

Claim aged(Claim claim, Duration age) {
  claim.time_left -= age;
  claim.patience -= age;
  claim.turn_time_left -= age;
  return claim;
}

Rank rank_of(const Claim& claim, Duration attained, const Tactic& tactic) {
  Rank rank = own_rank(claim, attained, tactic);
  rank.user = claim.user;
  rank.priority = claim.priority;
  if (claim.handicap > Duration{} && !borrows_now(claim, rank)) {
    rank.handicap = claim.handicap;
    rank.due = false;  // It must not keep other users' tasks behind it.
  }
  return rank;
}

Duration rank_holds_for(const Claim& claim, Duration attained) {
  const Rank rank = own_rank(claim, attained, {});
  if (rank.has_turn) {
    return rank.band == Band::late ? claim.turn_time_left : claim.turn_length;
  }
  const Duration drift = std::max(rank.key, Duration{} - rank.key) / 4;
  return rank.band == Band::timely && !rank.due ? std::min(drift, claim.patience + attained)
                                                : drift;
}

Duration timely_for(const Claim& claim, Duration attained, const Tactic& tactic) {
  if (has_turn(claim, attained)) {
    return claim.turn_length - attained;
  }
  return claim.time_left + grace_of(claim, attained, tactic) - claim.least_run_time * overrun_share;
}

void Contest::enter(const Rank& rank) {
  if (rank.due) {
    Duration& latest = rank.band == Band::timely ? due_timely_ : due_late_;
    latest = std::max(latest, rank.key);
  }
}

Contest::Place Contest::place_of(const Rank& rank) const {
  Duration key = rank.key + rank.handicap;
  if (rank.band != Band::timely) {
    key = std::max(key, due_timely_);
  }
  if (rank.band == Band::untimed) {
    key = std::max(key, due_late_);
  }
  return {key, rank.band, rank.key};
}

Duration length_of(Duration expected, Duration attained) {
  return std::max(expected, attained * 2);
}

bool overtakes(const Contender& task, const Contender& running, const Contest& contest) {
  if (running.no_pause || task.job == running.job ||
      contest.place_of(running.rank) <= contest.place_of(task.rank)) {
    return false;
  }
  const bool same_user = task.job.first == running.job.first && task.rank.user == running.rank.user;
  if (same_user && task.rank.priority < running.rank.priority &&
      !task.rank.has_deadline_at_stake()) {
    return false;
  }
  if (!same_user && running.length >= worth_pausing &&
      (task.rank.key + task.rank.handicap) * fair_share_lead < running.rank.handicap) {
    return true;
  }
  // A wide task could wait for ever for enough narrow ones to end at the same time.
  if (task.rank.has_turn || task.cpus > running.cpus) {
    return true;
  }
  const bool same_band = task.rank.band == running.rank.band;
  const auto leads_by = [&](double lead) { return task.rank.key * lead < running.rank.key; };
  if (task.rank.band == Band::untimed) {
    return running.length >= worth_pausing &&
           leads_by(same_band ? untimed_lead : lead_over_a_deadline);
  }
  return !same_band || leads_by(task.rank.band == Band::timely ? timely_lead : late_lead);
}

Bytes Crowd::memory_limit(const Contender& task, Bytes needed, Bytes all) {
  const Rank& rank = task.rank;
  const bool has_deadline_to_meet = rank.band == Band::timely && !rank.has_turn;
  if (task.restartable || (has_deadline_to_meet && rank.due)) {
    return all;
  }
  const double share = has_deadline_to_meet ? timely_share_of_memory : other_share_of_memory;
  const Bytes limit{static_cast<std::uint64_t>(all.real() * share)};
  return needed > limit ? all : limit;
}

bool Crowd::admits(const Contender& task, Bytes needed, const Capacity& capacity) const {
  const std::uint64_t per_core = task.rank.band == Band::timely || task.restartable
                                     ? timely_threads_per_core
                                     : other_threads_per_core;
  return threads + task.cpus <= per_core * capacity.cores &&
         memory + needed <= memory_limit(task, needed, capacity.memory);
}

}  // namespace gridq
