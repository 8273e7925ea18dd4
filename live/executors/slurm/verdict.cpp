#include "live/executors/slurm/verdict.hpp"

#include <fmt/core.h>

#include <csignal>

namespace gridq::live::slurm {

bool may_be_slurms_doing(const Ending& reported) {
  const int signal = reported.kind == Ending::Kind::signalled ? reported.code : reported.code - 128;
  return reported.kind == Ending::Kind::lost || signal == SIGTERM || signal == SIGKILL;
}

std::optional<Ending> imposed_by_slurm(const ListedJob& job) {
  const auto ending = [&](Ending::Kind kind, int code, std::string_view what) {
    return Ending{kind, code, fmt::format("its Slurm job {} {}", job.id, what)};
  };
  if (job.state == "TIMEOUT" || job.state == "DEADLINE") {
    return ending(Ending::Kind::timed_out, 0, "ran past its time limit");
  }
  if (job.state == "OUT_OF_MEMORY") {
    return ending(Ending::Kind::signalled, SIGKILL, "ran out of memory");
  }
  if (job.state == "CANCELLED") {
    return ending(Ending::Kind::signalled, SIGTERM, "was cancelled");
  }
  if (job.state == "PREEMPTED") {
    return ending(Ending::Kind::lost, 0, "was preempted");
  }
  if (job.state == "NODE_FAIL" || job.state == "BOOT_FAIL") {
    return ending(Ending::Kind::lost, 0, "lost its node");
  }
  return std::nullopt;
}

std::optional<std::string> why_it_never_ran(const ListedJob& job) {
  if (!imposed_by_slurm(job) && job.reason != "JobLaunchFailure") {
    return std::nullopt;
  }
  // A job that may not be requeued is cancelled, with no reason, when a prolog fails.
  return fmt::format("its Slurm job {} ended as {}{}{} before the task started{}", job.id,
                     job.state, job.reason == "None" ? "" : fmt::format(" ({})", job.reason),
                     job.node.empty() ? "" : " on " + job.node,
                     job.state == "CANCELLED" ? "; a prolog may have failed, see sinfo -R" : "");
}

}  // namespace gridq::live::slurm
