// Starts and pauses a resource's tasks, and keeps the account of its memory and GPUs.
#pragma once

#include "resource/executor.hpp"
#include "resource/gpu_pool.hpp"
#include "resource/task.hpp"

namespace gridq {

class Launcher {
 public:
  struct Events {
    std::function<void(Ticket)> on_start;
    std::function<void(const Pause&)> on_pause;
  };

  Launcher(const Capacity& capacity, Clock& clock, Executor& executor, Events events);

  const Capacity& capacity() const { return capacity_; }
  Bytes memory_held() const { return memory_held_; }
  /// What it declares, or else what its program usually takes.
  Bytes memory_for(const QueuedTask& task) const;
  /// Whether there is all that it needs but cores: memory, GPUs, and room in the executor.
  bool has_room_for(const QueuedTask& task) const;
  /// Whether it takes any memory or GPUs, or the executor is full.
  bool needs_scarce(const QueuedTask& task) const;
  /// A task that declares no memory holds at least what it is seen to use.
  void measure(QueuedTask& task);

  void start(QueuedTask& task, std::size_t lane);
  /// For one that runs already, whether or not there is room for it.
  void adopt(QueuedTask& task);
  void move(QueuedTask& task, std::size_t lane);
  void pause(QueuedTask& task, Ticket overtaker);
  void resume(QueuedTask& task);
  /// It has ended.
  void release(QueuedTask& task);

 private:
  void change_state(QueuedTask& task, QueuedTask::State state);

  Capacity capacity_;
  Clock& clock_;
  Executor& executor_;
  Events events_;
  Bytes memory_held_;
  /// The started tasks that are no replicas.
  std::size_t jobs_ = 0;
  GpuPool gpus_{capacity_.gpus};
};

}  // namespace gridq
