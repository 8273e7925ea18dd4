// One attempt, as the process executor follows it.
#pragma once

#include "live/executors/job_output.hpp"
#include "live/executors/process/meter.hpp"
#include "live/executors/process/process_executor.hpp"

namespace gridq::live {

struct ProcessExecutor::Job : Staging {
  Job(LiveExecutor& executor, Loop& loop, const Dispatch& dispatch, const fs::path& folder)
      : Staging(executor, dispatch, folder, folder.string() + ".log"),
        ticket(ticket_of(dispatch.attempt)),
        cpus(dispatch.needs.cpus),
        needs(dispatch.needs),
        timers(loop),
        order(dispatch),
        received(loop.now()) {
    order.program.clear();
    order.cacheable.clear();
  }

  Ticket ticket;
  std::uint32_t cpus = 1;
  Needs needs;
  /// With what its program usually takes, if it declares none.
  Bytes memory_request;
  /// The most that the guard saw when it ended the job.
  Bytes memory_reached;
  std::unique_ptr<MemoryCgroup> memory_cgroup;
  TemporaryFolders::Folder temporary_folder;
  std::optional<JobOutput> pipes;
  Timers timers;
  pid_t leader = 0;
  Time started;
  /// Why the resource ends it, which holds whatever it exits with.
  std::optional<Ending> imposed;
  bool was_warned = false;
  std::optional<Meter> meter;
  std::size_t lane = 0;
  /// Until it last started or stopped running.
  Duration ran;
  Time resumed;
  bool suspended = false;
  /// It was overtaken while its inputs were being copied in.
  bool starts_suspended = false;
  /// It has been told to stop, and must run in order to.
  bool is_ending = false;
  /// Its name, once the runtime has been asked for it.
  std::string container;
  bool never_made = false;
  ContainerProcesses contained;

  /// These are kept for a handover.
  Dispatch order;
  Time received;
  std::vector<std::uint32_t> gpus;
  std::optional<Result> result;
};

}  // namespace gridq::live
