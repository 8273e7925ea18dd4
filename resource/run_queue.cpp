#include "resource/run_queue.hpp"

#include <algorithm>

#include "agents/learning/footprint.hpp"
#include "agents/learning/knowledge.hpp"
#include "resource/class_slots.hpp"
#include "resource/divide_cores.hpp"
#include "resource/overtaking.hpp"

namespace gridq {
namespace {

Capacity as_scheduled(Capacity capacity, const Sharing& sharing, const Executor& executor) {
  capacity.pooled = sharing.tactic().has_value();
  capacity.pauses = capacity.pooled && !executor.has_own_queue();
  return capacity;
}

}  // namespace

RunQueue::RunQueue(const AgentSettings& settings, Capacity capacity,
                   std::unique_ptr<Sharing> sharing, Clock& clock, Executor& executor,
                   Launcher::Events events)
    : settings_(settings),
      sharing_(std::move(sharing)),
      clock_(clock),
      executor_(executor),
      launcher_(as_scheduled(std::move(capacity), *sharing_, executor), clock, executor,
                priced(std::move(events))) {
  make_scheduler();
}

Launcher::Events RunQueue::priced(Launcher::Events events) {
  events.on_start = [this, tell = std::move(events.on_start)](Ticket ticket) {
    const QueuedTask& task = tasks_.at(ticket);
    price_.on_run(task.terms.bid, task.ready);
    tell(ticket);
  };
  events.on_pause = [this, tell = std::move(events.on_pause)](const Pause& pause) {
    QueuedTask& task = tasks_.at(pause.ticket);
    if (pause.paused) {
      task.ready = clock_.now();
    } else {
      price_.on_run(task.terms.bid, task.ready);
    }
    tell(pause);
  };
  return events;
}

void RunQueue::make_scheduler() {
  const std::size_t classes = settings_.classes.size();
  service_ = std::vector<Average>(classes);
  load_ = {std::vector<ClassLoad>(classes), static_cast<double>(capacity().cores)};
  if (capacity().pooled) {
    cores_ = std::make_unique<Overtaking>(*sharing_, classes, clock_, launcher_);
  } else {
    cores_ =
        std::make_unique<ClassSlots>(settings_.allocation, *sharing_, load_, clock_, launcher_);
  }
}

void RunQueue::reclassify(const std::vector<ClassId>& new_ids, std::unique_ptr<Sharing> sharing) {
  std::map<std::uint64_t, QueuedTask*> jobs;
  for (auto& [ticket, task] : tasks_) {
    if (!task.terms.needs.is_replica()) {
      jobs.emplace(task.arrival, &task);
      cores_->remove(task);
    }
  }
  LearnedTable learned;
  sharing_->save(learned);
  sharing_ = std::move(sharing);
  sharing_->load(learned);
  make_scheduler();
  for (const auto& [arrival, task] : jobs) {
    task->terms.job_class = new_ids[index_of(task->terms.job_class)];
    cores_->add(*task);
  }
  for (const auto& [arrival, replica] : replicas_) {
    if (replica->state == QueuedTask::State::running) {
      launcher_.move(*replica, replica_lane());
    }
  }
  rebalance();
}

QueuedTask& RunQueue::enter(Ticket ticket, const TaskTerms& terms) {
  return tasks_[ticket] = {.ticket = ticket,
                           .terms = terms,
                           .arrival = ++arrivals_,
                           .changed = clock_.now(),
                           .ready = clock_.now() - terms.bid.waited};
}

void RunQueue::add(Ticket ticket, const TaskTerms& terms) {
  QueuedTask& task = enter(ticket, terms);
  if (terms.needs.is_replica()) {
    replicas_.emplace(task.arrival, &task);
  } else {
    cores_->add(task);
  }
  rebalance();
}

void RunQueue::add_running(Ticket ticket, const TaskTerms& terms, const TaskProgress& progress) {
  QueuedTask& task = enter(ticket, terms);
  task.ran = task.service = progress.ran;
  task.gpus = progress.gpus;
  launcher_.adopt(task);
  if (terms.needs.is_replica()) {
    launcher_.move(task, replica_lane());
    replicas_.emplace(task.arrival, &task);
  } else {
    cores_->add(task);
  }
  rebalance();
}

void RunQueue::amend(const Amend& amend) {
  QueuedTask& task = tasks_.at(amend.ticket);
  if (task.terms.needs.is_replica()) {
    return;
  }
  cores_->remove(task);
  task.terms.claim = amend.claim;
  task.terms.claimed = clock_.now();
  task.lends = amend.lends && task.state != QueuedTask::State::waiting;
  cores_->add(task);
  rebalance();
}

void RunQueue::remove_waiting(Ticket ticket) {
  QueuedTask& task = tasks_.at(ticket);
  if (replicas_.erase(task.arrival) == 0) {
    cores_->remove(task);
  }
  tasks_.erase(ticket);
  rebalance();
}

void RunQueue::on_stopping(Ticket ticket) {
  QueuedTask& task = tasks_.at(ticket);
  task.stopping = true;
  if (task.state == QueuedTask::State::paused) {
    launcher_.resume(task);
    rebalance();
  }
}

void RunQueue::on_exit(Ticket ticket, bool succeeded, Usage& usage) {
  QueuedTask task = [&] {
    QueuedTask& present = tasks_.at(ticket);
    if (replicas_.erase(present.arrival) == 0) {
      cores_->remove(present);
    }
    return std::move(tasks_.extract(ticket).mapped());
  }();
  launcher_.release(task);
  if (!task.terms.needs.is_replica()) {
    usage.paused = std::min(task.stood_still, usage.wall);
    usage.wall -= usage.paused;
    // To a broker, a batch system with a long queue is a slow resource.
    const Duration took = executor_.has_own_queue() ? usage.queued + usage.wall : task.service;
    usage.service = std::min(took, usage.wall);
    // A job that ended early tells nothing of how long jobs take, so failing never looks fast.
    load_.departed = index_of(task.terms.job_class);
    Average& service = service_[load_.departed];
    if (succeeded || (service.known() && took.value() > service.mean())) {
      service.add(std::max(took.value(), 1e-9));
      load_.classes[load_.departed].service = Duration{service.mean()};
    }
    price_.on_exit(footprint_of(task.terms.needs, capacity()), clock_.now());
    cores_->describe(load_);
    sharing_->on_departure(ticket, task.terms.deadline, load_, clock_.now());
  }
  rebalance();
}

void RunQueue::on_notice(const Notice& notice) {
  sharing_->on_notice(notice, tasks_.contains(notice.ticket));
}

void RunQueue::save(Learned& learned) const {
  sharing_->save(learned.tables["cores"]);
  price_.save(learned.tables[own_price_table]);
}

void RunQueue::load(Learned& learned) {
  sharing_->load(learned.tables["cores"]);
  price_.load(learned.tables[own_price_table]);
}

bool RunQueue::is_stocked() const {
  constexpr std::size_t tasks_per_core = 4;
  constexpr Duration short_task{0.01};
  return tasks_.size() > tasks_per_core * capacity().cores &&
         std::ranges::any_of(load_.classes, [&](const ClassLoad& load) {
           return load.service > Duration{} && load.service < short_task;
         });
}

bool RunQueue::is_paused(Ticket ticket) const {
  const auto task = tasks_.find(ticket);
  return task != tasks_.end() && task->second.state == QueuedTask::State::paused;
}

bool RunQueue::fits_beside_replicas(const Needs& needs) const {
  Needs all = needs;
  for (const auto& [arrival, replica] : replicas_) {
    if (!replica->stopping) {
      all.memory += replica->terms.needs.memory;
      all.gpus += replica->terms.needs.gpus;
    }
  }
  return all.memory <= capacity().memory && all.gpus <= capacity().gpus;
}

void RunQueue::rebalance() {
  const bool replicas_wait = !start_replicas();
  review_.ring_by(cores_->schedule(replicas_wait));
  apportion();
}

/// Returns whether none is left waiting.
bool RunQueue::start_replicas() {
  const bool one_stops =
      std::ranges::any_of(replicas_, [](const auto& entry) { return entry.second->stopping; });
  bool all_run = true;
  for (const auto& [arrival, replica] : replicas_) {
    if (replica->state == QueuedTask::State::running) {
      continue;
    }
    if (!one_stops && launcher_.has_room_for(*replica)) {
      launcher_.start(*replica, replica_lane());
    } else {
      all_run = false;
    }
  }
  return all_run;
}

/// To the jobs' own accounts replicas are outside load, so only the executor hears of their lane.
void RunQueue::apportion() {
  std::uint32_t threads = 0;
  double reserved = 0;
  for (const auto& [arrival, replica] : replicas_) {
    if (replica->state == QueuedTask::State::running) {
      threads += replica->terms.needs.cpus;
      reserved += replica->terms.needs.reserved_cores();
    }
  }
  if (threads == 0) {
    executor_.apportion(cores_->lanes());
    return;
  }
  std::vector<Allotment> lanes = cores_->lanes();
  add_replica_lane(capacity().cores, cores_->allocation(), threads, reserved, lanes);
  executor_.apportion(lanes);
}

}  // namespace gridq
