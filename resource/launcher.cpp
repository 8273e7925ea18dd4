#include "resource/launcher.hpp"

#include <algorithm>
#include <utility>

namespace gridq {

Launcher::Launcher(const Capacity& capacity, Clock& clock, Executor& executor, Events events)
    : capacity_(capacity), clock_(clock), executor_(executor), events_(std::move(events)) {}

Bytes Launcher::memory_for(const QueuedTask& task) const {
  const Bytes declared = task.terms.needs.memory;
  return declared > Bytes{} ? declared : std::min(task.terms.usual_memory, capacity_.memory);
}

bool Launcher::has_room_for(const QueuedTask& task) const {
  const Bytes free = capacity_.memory - std::min(memory_held_, capacity_.memory);
  // Replicas may hold for good some of what a program usually takes, and that is only a guess.
  const bool is_alone = jobs_ == 0 && task.terms.needs.memory == Bytes{};
  return (is_alone || memory_for(task) <= free) && gpus_.has_room_for(task.terms.needs) &&
         executor_.has_room();
}

bool Launcher::needs_scarce(const QueuedTask& task) const {
  return memory_for(task) > Bytes{} || task.terms.needs.gpus > 0 || !executor_.has_room();
}

void Launcher::measure(QueuedTask& task) {
  if (task.terms.needs.memory == Bytes{}) {
    const Bytes used = std::max(executor_.resident(task.ticket), memory_for(task));
    memory_held_ = memory_held_ - std::exchange(task.memory, used) + used;
  }
}

void Launcher::change_state(QueuedTask& task, QueuedTask::State state) {
  const Duration spent = clock_.now() - std::exchange(task.changed, clock_.now());
  task.ran += task.state == QueuedTask::State::running ? spent : Duration{};
  task.stood_still += task.state == QueuedTask::State::paused ? spent : Duration{};
  task.state = state;
}

void Launcher::adopt(QueuedTask& task) {
  // The resource may have had more when the task started.
  task.gpus = gpus_.take(task.terms.needs, std::move(task.gpus));
  task.memory = memory_for(task);
  memory_held_ += task.memory;
  jobs_ += task.terms.needs.is_replica() ? 0 : 1;
  change_state(task, QueuedTask::State::running);
}

void Launcher::start(QueuedTask& task, std::size_t lane) {
  adopt(task);
  task.lane = lane;
  executor_.start(task.ticket, lane, task.gpus);
  events_.on_start(task.ticket);
}

void Launcher::move(QueuedTask& task, std::size_t lane) {
  if (std::exchange(task.lane, lane) != lane) {
    executor_.move(task.ticket, lane);
  }
}

void Launcher::pause(QueuedTask& task, Ticket overtaker) {
  change_state(task, QueuedTask::State::paused);
  executor_.set_suspended(task.ticket, true);
  events_.on_pause({task.ticket, true, overtaker});
}

void Launcher::resume(QueuedTask& task) {
  change_state(task, QueuedTask::State::running);
  executor_.set_suspended(task.ticket, false);
  events_.on_pause({task.ticket, false});
}

void Launcher::release(QueuedTask& task) {
  change_state(task, QueuedTask::State::waiting);
  memory_held_ -= task.memory;
  jobs_ -= task.terms.needs.is_replica() ? 0 : 1;
  gpus_.give_back(task.terms.needs, task.gpus);
}

}  // namespace gridq
