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
        memory(dispatch.needs.memory),
        timers(loop),
        order(dispatch),
        received(loop.now()) {
    order.program.clear();
  }

  Ticket ticket;
  std::uint32_t cpus = 1;
  Bytes memory;
  TemporaryFolders::Folder temporary_folder;
  std::optional<JobOutput> pipes;
  Timers timers;
  pid_t leader = 0;
  Time started;
  bool timed_out = false;
  std::optional<Meter> meter;
  std::size_t lane = 0;
  /// Until it last started or stopped running.
  Duration ran;
  Time resumed;
  bool suspended = false;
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
