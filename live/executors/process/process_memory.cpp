// How the process executor holds a task to its memory, and explains an ending that memory caused.
#include <fmt/format.h>

#include <csignal>

#include "base/units.hpp"
#include "live/executors/endings.hpp"
#include "live/executors/process/process_job.hpp"
#include "live/system/log.hpp"

namespace gridq::live {

/// After a handover it opens the group that the job is in.
void ProcessExecutor::confine(Job& job) const {
  if (job.command.memory_limit > Bytes{} && job.command.image.empty()) {
    job.memory_cgroup = memory_cgroups_.make(job.ticket, job.command.memory_limit);
  }
}

/// It gets no grace, since it may still be growing.
void ProcessExecutor::kill_for_memory(const MemoryUse& use, Ending ending) {
  Job& job = *jobs_.at(use.ticket);
  log::warn("process {} and its tree: {}", job.leader, ending.detail);
  job.imposed = job.imposed.value_or(std::move(ending));
  job.memory_reached = use.used;
  stop(job.ticket);
  trees_.kill(job.leader);
}

/// Finds out whether the kernel has ended it for its memory, and tells of a request that was far
/// off.
void ProcessExecutor::judge_memory(Job& job, const ProcessTrees::Exit& exit) {
  constexpr Bytes worth_telling{64'000'000};
  const MemoryUse use{job.ticket, job.memory_request, exit.peak_memory};
  const Ending own = ending_of(exit.status);
  const bool was_killed = own.code == (own.kind == Ending::Kind::exited ? 128 + SIGKILL : SIGKILL);
  if (job.imposed || !job.container.empty()) {
    return;
  }
  if (job.memory_cgroup && job.memory_cgroup->has_killed()) {
    job.imposed = past_memory_limit(job.command);
  } else if (was_killed && use.excess() > worth_telling && guard_.kernel_has_killed()) {
    job.imposed = ending_for_shortage(use, agent_.name);
  } else if (job.needs.memory > Bytes{} &&
             use.excess() > std::max(worth_telling, Bytes{use.request.value() / 2})) {
    job.pipes->note(fmt::format("it used {} of memory and had requested {}; raise --memory",
                                gridq::to_text(use.used), gridq::to_text(use.request)));
  }
}

}  // namespace gridq::live
