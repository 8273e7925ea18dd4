#include "broker/backlog.hpp"

#include <algorithm>
#include <utility>

namespace gridq {

const JobView* Backlog::Queue::first_due_after(Time time) const {
  const auto found = lots_.upper_bound({time, JobId{~0ULL}, ~0ULL});
  return found == lots_.end() ? nullptr : &found->second->second.lot.job->view;
}

Candidates Backlog::Queue::candidates(const Roster& roster) {
  if (std::exchange(roster_version_, roster.version()) != roster.version()) {
    candidates_ = roster.candidates(key_->requirements, key_->job_class, key_->avoid);
  }
  return candidates_;
}

void Backlog::add(Lot lot) {
  if (lot.tasks.empty()) {
    return;
  }
  const Job& job = *lot.job;
  const auto entry =
      entries_.emplace(std::pair{job.view.id, --next_serial_}, Entry{std::move(lot)}).first;
  if (job.blockers.empty()) {
    enqueue(entry);
  }
}

void Backlog::unblock(const Job& job) {
  auto entry = entries_.lower_bound({job.view.id, 0});
  for (; entry != entries_.end() && entry->first.first == job.view.id; ++entry) {
    enqueue(entry);
  }
}

void Backlog::enqueue(Entries::iterator entry) {
  const Lot& lot = entry->second.lot;
  const JobView& view = lot.job->view;
  auto& [key, queue] =
      *queues_.try_emplace({view.job_class, lot.job->requirements, lot.avoid}).first;
  queue.key_ = &key;
  queue.lots_.emplace(Rank{view.deadline, view.id, entry->first.second}, entry);
  queue.tasks_ += lot.tasks.size();
  entry->second.queue = &queue;
}

std::vector<Backlog::Queue*> Backlog::queues() {
  // An empty queue is kept for its candidates, which take a pass over all resources to find.
  constexpr std::size_t most_kept = 32;
  std::vector<Queue*> busy;
  for (auto& [key, queue] : queues_) {
    if (!queue.empty()) {
      busy.push_back(&queue);
    }
  }
  if (queues_.size() > busy.size() + most_kept) {
    std::erase_if(queues_, [](const auto& keyed) { return keyed.second.empty(); });
  }
  std::ranges::sort(busy, {}, [](const Queue* queue) { return queue->lots_.begin()->first; });
  return busy;
}

Backlog::Taken Backlog::take_one(Queue& queue, const JobView& job) {
  const Entries::iterator entry = queue.lots_.lower_bound({job.deadline, job.id, 0})->second;
  Lot& lot = entry->second.lot;
  const std::uint32_t task = lot.tasks.take_first();
  Taken taken{lot.job, {task, task}, lot.tries, lot.avoid};
  shrink(entry, 1);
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
  const auto& [lot, queue] = entry->second;
  if (queue != nullptr) {
    queue->tasks_ -= taken;
    if (lot.tasks.empty()) {
      queue->lots_.erase({lot.job->view.deadline, lot.job->view.id, entry->first.second});
    }
  }
  return lot.tasks.empty() ? entries_.erase(entry) : std::next(entry);
}

std::uint64_t Backlog::tasks_of(ClassId job_class) const {
  std::uint64_t tasks = 0;
  for (const auto& [key, queue] : queues_) {
    tasks += key.job_class == job_class ? queue.tasks() : 0;
  }
  return tasks;
}

}  // namespace gridq
