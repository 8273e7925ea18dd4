#include "broker/dispatch/occupancy.hpp"

#include <algorithm>
#include "broker/dispatch/restarts.hpp"

namespace gridq {
namespace {

using State = Assignment::State;

/// A task that is about at its estimate is taken to need this share of it yet.
constexpr double overrun_share = 0.2;

Contender contender_of(const Assignment& task, Time now) {
  const Duration ran = task.ran_until(now);
  return {.rank = rank_of(task.claim_at(now), ran),
          .cpus = task.threads(),
          .job = {AgentId{}, task.job->id},
          .length = length_of(task.known ? task.estimate.cpu : Duration{}, ran),
          .no_pause = task.job->terms.no_pause};
}

/// One that has outlasted its estimate is taken to need as long again as it has overrun.
Duration remaining_of(const Assignment& task, double cores, Time now) {
  const Estimate& estimate = task.estimate;
  if (!task.has_started()) {
    return estimate.pace(cores) * cores;
  }
  const Duration ran = task.ran_until(now);
  Duration rest = std::max({estimate.cpu - ran, ran - estimate.cpu, estimate.cpu * overrun_share});
  if (ran <= task.job->terms.time_limit) {
    rest = std::min(rest, task.job->terms.time_limit - ran);
  }
  return task.state == State::paused ? rest * 2 : rest;
}

bool fits(Bytes memory, std::uint32_t gpu_parts, const Capacity& capacity) {
  return memory <= capacity.memory && gpu_parts <= capacity.gpus * parts_per_gpu;
}

}  // namespace

void Occupancy::count(const Assignment& task, int sign) {
  const auto change = [&](auto& sum, auto part) { sum = sign > 0 ? sum + part : sum - part; };
  change(task.state == State::paused ? paused_threads_ : threads_, task.threads());
  change(lent_threads_, task.job->needs().cpus - task.threads());
  change(memory_, task.memory);
  change(gpu_parts_, task.job->needs().gpu_parts());
  change(restartable_, task.job->terms.restartable ? 1U : 0U);
  ranked_.reset();
}

void Occupancy::add(const Assignment& task) {
  tasks_.push_back(&task);
  count(task, 1);
}

void Occupancy::remove(const Assignment& task) {
  tasks_.erase(std::ranges::find(tasks_, &task));
  count(task, -1);
}

std::uint32_t Occupancy::idle_cores(const ResourceView& resource) const {
  return resource.capacity.cores - std::min(threads_, resource.capacity.cores);
}

Contest Occupancy::contest_with(const Request& request, Time now) const {
  if (std::exchange(ranked_, now) != now) {
    contest_ = {};
    entries_.clear();
    for (const Assignment* task : tasks_) {
      const Contender& contender =
          entries_.emplace_back(Entry{task, contender_of(*task, now)}).contender;
      if (contender.cpus > 0) {
        contest_.enter(contender.rank);
      }
    }
  }
  Contest contest = contest_;
  contest.enter(request.contender.rank);
  return contest;
}

Occupancy::Relation Occupancy::relation_of(const Entry& entry, const Request& request,
                                           const ResourceView& resource,
                                           const Contest& contest) const {
  const auto& [task, other] = entry;
  const Capacity& capacity = resource.capacity;
  // One that stays paused although it seems to have room is behind another broker's task.
  if ((task->state == State::paused && other.cpus > idle_cores(resource)) || other.cpus == 0) {
    return Relation::aside;
  }
  if (request.idle_only) {
    return Relation::ahead;
  }
  const Contender& own = request.contender;
  if (!capacity.pooled) {
    const bool demoted = other.rank.band == Band::late && own.rank.band != Band::late;
    if (task->job->terms.job_class == request.job->terms.job_class && !demoted) {
      return Relation::ahead;
    }
    return task->state == State::queued ? Relation::behind : Relation::gives_way;
  }
  if (task->state == State::queued) {
    const bool passed =
        own.job != other.job && contest.place_of(own.rank) < contest.place_of(other.rank);
    return passed ? Relation::behind : Relation::ahead;
  }
  return capacity.pauses && overtakes(own, other, contest) ? Relation::gives_way : Relation::ahead;
}

Room Occupancy::room_for(const Request& request, const ResourceView& resource, Time now) const {
  const Capacity& capacity = resource.capacity;
  const Needs& needs = request.job->needs();
  const Bytes memory = std::min(request.memory, capacity.memory);
  Room room{
      .fullness = capacity.memory > Bytes{} ? memory_ / capacity.memory : 0,
      .gpu_fullness = capacity.gpus > 0 ? 1.0 * gpu_parts_ / parts_per_gpu / capacity.gpus : 0};
  if (needs.cpus <= idle_cores(resource) && lent_threads_ == 0 && paused_threads_ == 0 &&
      fits(memory_ + memory, gpu_parts_ + needs.gpu_parts(), capacity)) {
    return room;
  }
  const Contest contest = contest_with(request, now);
  Crowd crowd;
  std::uint32_t gpus = 0;
  std::uint32_t ahead = 0;
  std::uint32_t giving_way = 0;
  double endings_per_second = 0;
  for (const Entry& entry : entries_) {
    const Assignment& task = *entry.task;
    const Relation relation = relation_of(entry, request, resource, contest);
    if (relation == Relation::behind) {
      continue;
    }
    crowd.threads += task.state != State::queued ? task.job->needs().cpus : 0;
    crowd.memory += task.memory;
    gpus += task.job->needs().gpu_parts();
    giving_way += relation == Relation::gives_way ? task.threads() : 0;
    ahead += relation == Relation::ahead ? task.threads() : 0;
    const bool has_cores = task.state == State::starting || task.state == State::running;
    if (relation == Relation::ahead && task.known && has_cores) {
      const Duration length =
          std::max(task.estimate.pace(capacity.cores) * capacity.cores, task.ran_until(now));
      endings_per_second += task.threads() / length.value();
    }
  }
  const auto beyond_cores = [&](std::uint32_t threads) {
    return std::max(threads + needs.cpus, capacity.cores) - capacity.cores;
  };
  room.lacking = beyond_cores(ahead);
  room.displaced = beyond_cores(ahead + giving_way) - room.lacking;
  room.pace = endings_per_second > 0 ? Duration{1 / endings_per_second} : forever;
  const bool crowds =
      (capacity.pauses && room.displaced > 0) || (lent_threads_ > 0 && !request.awaited);
  room.permitted = fits(crowd.memory + memory, gpus + needs.gpu_parts(), capacity) &&
                   (!crowds || crowd.admits(request.contender, memory, capacity));
  return room;
}

std::vector<const Assignment*> Occupancy::restartable_for(const Request& request, Time now) const {
  const Contest contest = contest_with(request, now);
  std::vector<const Assignment*> tasks;
  for (const auto& [task, contender] : entries_) {
    if (task->stopping || may_restart(request.contender, *task, contender, contest, now)) {
      tasks.push_back(task);
    }
  }
  return tasks;
}

Occupancy::Opening Occupancy::opening_for(const Request& request, const ResourceView& resource,
                                          Time older_than, Time now) const {
  struct Leaving {
    Duration after;
    Needs frees;
    bool is_older = false;
  };
  const Contest contest = contest_with(request, now);
  Needs taken = request.job->needs();
  taken.gpus = taken.gpu_parts();
  taken.memory = std::min(request.memory, resource.capacity.memory);
  Capacity capacity{resource.capacity.cores, resource.capacity.memory,
                    resource.capacity.gpus * parts_per_gpu};
  if (resource.capacity.pauses && !request.idle_only &&
      (paused_threads_ > 0 || taken.cpus > idle_cores(resource))) {
    capacity.memory = Crowd::memory_limit(request.contender, taken.memory, capacity.memory);
  }
  std::vector<Leaving> leaving;
  leaving.reserve(entries_.size());
  for (const Entry& entry : entries_) {
    const Assignment& task = *entry.task;
    const Relation relation = relation_of(entry, request, resource, contest);
    if (relation != Relation::behind) {
      const Needs frees{relation == Relation::ahead ? task.threads() : 0, task.memory,
                        task.job->needs().gpu_parts()};
      leaving.push_back({remaining_of(task, capacity.cores, now), frees, task.sent <= older_than});
      taken = {taken.cpus + frees.cpus, taken.memory + frees.memory, taken.gpus + frees.gpus};
    }
  }
  std::ranges::stable_sort(leaving, {}, &Leaving::after);
  Opening opening;
  Duration work;
  for (const auto& [after, frees, is_older] : leaving) {
    if (taken.fit(capacity) && after > opening.wait) {
      break;
    }
    taken = {taken.cpus - frees.cpus, taken.memory - frees.memory, taken.gpus - frees.gpus};
    work += after * frees.cpus;
    opening.wait = after;
    opening.wait_for_older = is_older ? after : opening.wait_for_older;
  }
  // Tasks that queue there run one after another.
  opening.wait = std::max(opening.wait, work / capacity.cores);
  if (taken.fit(capacity)) {
    opening.spare = {capacity.cores - taken.cpus, capacity.memory - taken.memory,
                     capacity.gpus - taken.gpus};
  } else {
    opening.spare = {0};
  }
  return opening;
}

}  // namespace gridq
