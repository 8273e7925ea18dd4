#include "broker/dispatch/backlog.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace gridq {
void Backlog::update_candidates(Queue& queue) const {
  if (std::exchange(queue.roster_version, roster_.version()) == roster_.version()) {
    return;
  }
  const auto& [job_class, requirements, no_pause, avoid, user, has_budget, reach] = *queue.shape;
  queue.candidates = roster_.candidates(requirements, job_class, avoid);
  double slots = 0;
  queue.least_memory = Bytes{~0ULL};
  for (const ResourceView* resource : queue.candidates) {
    queue.least_memory = std::min(queue.least_memory, resource->capacity.memory);
    slots += slots_at(resource->capacity, requirements.needs);
  }
  queue.slots = slots > 0 ? slots : queue.slots;
}

Backlog::Queue& Backlog::queue_for(const Job& job, const std::vector<AgentId>& avoid,
                                   Bytes least_memory) {
  Requirements requirements = job.view.terms.requirements;
  requirements.needs.memory = std::max(requirements.needs.memory, least_memory);
  const ClassId job_class =
      by_class_ || roster_.has_class_slots() ? job.view.terms.job_class : ClassId{};
  auto& [shape, queue] = *queues_
                              .try_emplace({job_class, roster_.rounded(std::move(requirements)),
                                            job.view.terms.no_pause, avoid, job.view.terms.user,
                                            job.has_budget(), job.purchase.reach()})
                              .first;
  queue.shape = &shape;
  update_candidates(queue);
  return queue;
}

Backlog::LotId Backlog::add(Lot lot) {
  const bool is_fresh = lot.tries.dispatches == 0;
  const auto fresh = entries_.find({lot.job->view.id, fresh_serial});
  if (is_fresh && fresh != entries_.end() && lot.job->view.terms.held.empty()) {
    dequeue(fresh->second);
    for (const TaskRange range : lot.tasks.ranges()) {
      fresh->second.lot.tasks.add(range);
    }
    refile(fresh->second);
    return fresh->first;
  }
  const LotId id{lot.job->view.id,
                 is_fresh && fresh == entries_.end() ? fresh_serial : --next_serial_};
  file(id, std::move(lot));
  return id;
}

void Backlog::file(LotId id, Lot lot) {
  std::vector<TaskRange> held;
  for (const TaskRange range : lot.job->view.terms.held) {
    std::ranges::copy(lot.tasks.take(range), std::back_inserter(held));
  }
  lot.is_held = lot.tasks.empty();
  if (lot.is_held) {
    lot.tasks = TaskSet{held};
  } else if (!held.empty()) {
    const LotId split{id.first, --next_serial_};
    entries_.emplace(split,
                     Entry{split, {lot.job, TaskSet{held}, lot.tries, lot.avoid, false, true}});
  }
  if (!lot.tasks.empty()) {
    refile(entries_.emplace(id, Entry{id, std::move(lot)}).first->second);
  }
}

void Backlog::revise(JobId job) {
  std::vector<Entry> revised;
  auto entry = entries_.lower_bound({job, 0});
  for (; entry != entries_.end() && entry->first.first == job; entry = entries_.erase(entry)) {
    dequeue(entry->second);
    revised.push_back(std::move(entry->second));
  }
  for (Entry& one : revised) {
    file(one.id, std::move(one.lot));
  }
}

void Backlog::end_rest(LotId lot) {
  if (const auto entry = entries_.find(lot); entry != entries_.end()) {
    entry->second.lot.rests = false;
    refile(entry->second);
  }
}

void Backlog::refile(JobId job) {
  auto entry = entries_.lower_bound({job, 0});
  for (; entry != entries_.end() && entry->first.first == job; ++entry) {
    refile(entry->second);
  }
}

void Backlog::refile(Entry& entry) {
  if (!entry.lot.job->may_start() || entry.lot.rests || entry.lot.is_held) {
    dequeue(entry);
  } else if (entry.queue != nullptr) {
    enqueue(entry, *entry.queue);
  } else {
    enqueue(entry, queue_for(*entry.lot.job, entry.lot.avoid, entry.lot.tries.memory));
  }
}

void Backlog::refile_all() {
  const bool reshape =
      std::exchange(distinctions_, roster_.distinctions()) != roster_.distinctions();
  latest_due_ = Time{} - forever;
  for (auto& [id, entry] : entries_) {
    if (reshape) {
      dequeue(entry);
    }
    refile(entry);
  }
}

void Backlog::enqueue(Entry& entry, Queue& queue) {
  const Rank rank = ranking_(*entry.lot.job, queue);
  const bool is_timely = rank.band == Band::timely;
  const Time deadline = clock_.now() + rank.key;
  if (is_timely && rank.due) {
    latest_due_ = std::max(latest_due_, deadline);
  }
  const double key = is_timely ? deadline.seconds() : rank.key.value();
  // A deadline is worked out from the time left, and must not move by the rounding of that.
  if (entry.queue == &queue && entry.band == rank.band &&
      (key == entry.key || std::abs(key - entry.key) < 1e-6)) {
    return;
  }
  dequeue(entry);
  entry.queue = &queue;
  entry.band = rank.band;
  entry.key = key;
  entry.priority = entry.lot.job->view.terms.priority;
  has_priorities_ = has_priorities_ || entry.priority != 0;
  const auto band = static_cast<std::size_t>(entry.band);
  queue.bands[band].emplace(entry.position(), &entry);
  queue.tasks[band] += entry.lot.tasks.size();
  tasks_by_class_[entry.lot.job->view.terms.job_class] += entry.lot.tasks.size();
}

void Backlog::dequeue(Entry& entry) {
  if (Queue* const queue = std::exchange(entry.queue, nullptr)) {
    const auto band = static_cast<std::size_t>(entry.band);
    queue->bands[band].erase(entry.position());
    queue->tasks[band] -= entry.lot.tasks.size();
    tasks_by_class_[entry.lot.job->view.terms.job_class] -= entry.lot.tasks.size();
  }
}

std::vector<Backlog::Queue*> Backlog::queues() {
  if (distinctions_ != roster_.distinctions()) {
    refile_all();
  }
  // An empty queue is kept for its candidates, which take a pass over all resources to find.
  constexpr std::size_t most_kept = 32;
  std::vector<Queue*> busy;
  for (auto& [shape, queue] : queues_) {
    if (!queue.empty()) {
      update_candidates(queue);
      busy.push_back(&queue);
    }
  }
  if (queues_.size() > busy.size() + most_kept) {
    std::erase_if(queues_, [](const auto& keyed) { return keyed.second.empty(); });
  }
  return busy;
}

Backlog::Taken Backlog::take_one(Entry& entry) {
  Lot& lot = entry.lot;
  const std::uint32_t task = lot.tasks.take_first();
  Taken taken{lot.job, {task, task}, lot.tries, lot.avoid};
  shrink(entries_.find(entry.id), 1);
  return taken;
}

std::vector<Backlog::Taken> Backlog::take(JobId job, TaskRange tasks) {
  std::vector<Taken> taken;
  auto entry = entries_.lower_bound({job, 0});
  while (entry != entries_.end() && entry->first.first == job) {
    Lot& lot = entry->second.lot;
    const std::uint64_t before = lot.tasks.size();
    for (const TaskRange range : lot.tasks.take(tasks)) {
      taken.push_back({lot.job, range, lot.tries, {}});
    }
    entry = shrink(entry, before - lot.tasks.size());
  }
  return taken;
}

/// Returns the next entry.
Backlog::Entries::iterator Backlog::shrink(Entries::iterator entry, std::uint64_t taken) {
  Entry& shrunk = entry->second;
  if (shrunk.queue != nullptr) {
    shrunk.queue->tasks[static_cast<std::size_t>(shrunk.band)] -= taken;
    tasks_by_class_[shrunk.lot.job->view.terms.job_class] -= taken;
  }
  if (!shrunk.lot.tasks.empty()) {
    return std::next(entry);
  }
  dequeue(shrunk);
  return entries_.erase(entry);
}

bool Backlog::has_tasks_of(JobId job) const {
  return std::any_of(entries_.lower_bound({job, 0}),
                     entries_.upper_bound({job, std::numeric_limits<std::uint64_t>::max()}),
                     [](const auto& entry) { return entry.second.queue != nullptr; });
}

std::uint64_t Backlog::waiting_of(JobId job) const {
  std::uint64_t tasks = 0;
  auto entry = entries_.lower_bound({job, 0});
  for (; entry != entries_.end() && entry->first.first == job; ++entry) {
    tasks += entry->second.lot.is_held ? 0 : entry->second.lot.tasks.size();
  }
  return tasks;
}

std::uint64_t Backlog::tasks_of(ClassId job_class) const {
  const auto found = tasks_by_class_.find(job_class);
  return found == tasks_by_class_.end() ? 0 : found->second;
}

}  // namespace gridq
