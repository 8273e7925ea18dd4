#include "broker/dispatch/restarts.hpp"

#include <algorithm>

namespace gridq {
namespace {

/// A task is ended only for one whose key is smaller by this factor, or whose deadline is due.
constexpr double restart_lead = 30;
/// Only a deadline ends a task that has run this long.
constexpr Duration long_run{3600};
/// So that nothing starves. After the first number only a deadline ends it, after the second
/// nothing.
constexpr std::uint32_t most_restarts_for_size = 5;
constexpr std::uint32_t most_restarts = 10;
/// Of a large grid, so many resources are searched.
constexpr std::size_t most_searched = 16;

using Victims = std::vector<const Assignment*>;

Duration work_lost(const Assignment& task, Time now) {
  return task.stopping ? Duration{} : task.ran_until(now) * task.job->needs().cpus;
}

/// Nothing if ending all that may be ended there would not do.
std::optional<Victims> victims_on(const ResourceView& resource, const Occupancy& occupancy,
                                  const Occupancy::Request& request, Time now) {
  Victims victims = occupancy.restartable_for(request, now);
  if (victims.empty()) {
    return std::nullopt;
  }
  Occupancy without = occupancy;
  for (const Assignment* victim : victims) {
    without.remove(*victim);
  }
  const auto has_room = [&] { return without.room_for(request, resource, now).starts(); };
  if (!has_room()) {
    return std::nullopt;
  }
  // Each is spared if there is room without it, first those that have done most.
  std::ranges::stable_sort(victims, std::greater{},
                           [&](const Assignment* task) { return work_lost(*task, now); });
  Victims needed;
  for (const Assignment* victim : victims) {
    if (victim->stopping) {
      continue;
    }
    without.add(*victim);
    if (!has_room()) {
      without.remove(*victim);
      needed.push_back(victim);
    }
  }
  return needed;
}

}  // namespace

bool may_restart(const Contender& pressing, const Assignment& task, Contender standing,
                 const Contest& contest, Time now) {
  standing.no_pause = false;
  if (!task.job->terms.restartable || !task.has_started() || task.loans > 0 ||
      standing.rank.has_turn || task.tries.restarts >= most_restarts ||
      !overtakes(pressing, standing, contest)) {
    return false;
  }
  const Rank& rank = pressing.rank;
  const bool has_deadline = rank.band != Band::untimed && !rank.has_turn;
  if (!has_deadline &&
      (task.ran_until(now) > long_run || task.tries.restarts >= most_restarts_for_size)) {
    return false;
  }
  if (rank.has_turn) {
    return false;  // Room is kept for it, and it has waited too long for a little more to matter.
  }
  return (rank.band == Band::timely && rank.due && standing.rank.band != Band::timely) ||
         rank.key * restart_lead <= standing.rank.key;
}

Restarts choose_restarts(const GridView& grid, const Outlook& task, Candidates candidates,
                         Time now) {
  Restarts best{task.job().id};
  Duration least_lost = forever;
  const std::size_t searched =
      grid.rules.first_come ? 0 : std::min(candidates.size(), most_searched);
  const auto first = static_cast<std::size_t>(task.job().id);
  for (std::size_t i = 0; i < searched; ++i) {
    const ResourceView& resource =
        *candidates[(first + i * candidates.size() / searched) % candidates.size()];
    const Occupancy& occupancy = grid.at(resource);
    if (!occupancy.has_restartable() || !task.respects_reservations(resource)) {
      continue;
    }
    if (std::optional<Victims> victims = victims_on(resource, occupancy, task.request(), now)) {
      Duration lost;
      for (const Assignment* victim : *victims) {
        lost += work_lost(*victim, now) + turnaround;
      }
      if (lost < least_lost) {
        least_lost = lost;
        best.tasks = std::move(*victims);
      }
    }
  }
  return best;
}

}  // namespace gridq
