// The port through which a resource runs jobs: as processes, or as SimGrid executions.
#pragma once

#include <optional>
#include <span>

#include "agents/ports.hpp"

namespace gridq {

/// What one lane of running jobs gets. Its threads share that equally.
struct Allotment {
  std::uint32_t threads = 0;
  /// As the sharing policy set it: a weight, or under reservation a fraction of all cores.
  double share = 0;
  /// What that comes to while every thread is busy.
  double cores = 0;
};

/// Its spool takes an attempt's input and holds its output.
class Executor : public Spool {
 public:
  /// Comes before the attempt's input. `discard` comes last.
  virtual void prepare(Ticket ticket, const Dispatch& dispatch) = 0;
  /// For a Dispatch with cacheable files: the positions of those that it lacks. While it cannot
  /// tell yet, `Resource::on_spool_change` follows.
  virtual std::optional<std::vector<std::uint32_t>> wanted_files(Ticket /*ticket*/) {
    return std::nullopt;
  }
  /// All the input has come. Whether it is written; after a no, `Resource::on_spool_change`
  /// follows.
  virtual bool store_input(Ticket /*ticket*/) { return true; }
  /// Why the attempt waits for the disk, if it does.
  virtual std::string disk_trouble(Ticket /*ticket*/) const { return {}; }
  /// Whether it could start one more task now. After a no, `Resource::on_room` follows.
  virtual bool has_room() { return true; }
  /// `Resource::on_exit` follows, also if it cannot be started or is stopped.
  virtual void start(Ticket ticket, std::size_t lane, std::span<const std::uint32_t> gpus) = 0;
  /// Whether `start` only hands the job to a batch system. `Resource::on_launch` then follows when
  /// it runs, and the Usage of its exit has the time that it was queued.
  virtual bool has_own_queue() const { return false; }
  /// Takes a task out of that queue. If it says yes, the task never runs, and `stop` follows.
  virtual bool withdraw(Ticket /*ticket*/) { return false; }
  /// Its exit is then no success, unless its command had ended already. It may be asked twice.
  virtual void stop(Ticket ticket) = 0;
  /// Its time limit stands still with it. An executor with its own queue is asked only for
  /// replicas.
  virtual void set_suspended(Ticket /*ticket*/, bool /*suspended*/) {}
  virtual void signal(Ticket /*ticket*/, const std::string& /*name*/) {}
  /// In place of its command's. What it has run so far counts.
  virtual void set_time_limit(Ticket /*ticket*/, Duration /*limit*/) {}
  /// The memory that a started task was last seen to use, or 0.
  virtual Bytes resident(Ticket /*ticket*/) const { return {}; }
  virtual void move(Ticket ticket, std::size_t lane) = 0;
  /// Follows every start, move and exit.
  virtual void apportion(std::span<const Allotment> lanes) = 0;
  /// Of the machine that the jobs run on, if it can tell.
  virtual MachineLoad machine_load() { return {}; }

  /// For running replicas of services. A reading covers the time since the last one, and there is
  /// none while that is too short to tell.
  virtual std::optional<Reading> measure(Ticket /*ticket*/) { return std::nullopt; }
};

}  // namespace gridq
