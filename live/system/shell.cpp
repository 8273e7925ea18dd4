#include "live/system/shell.hpp"

#include <sched.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "live/system/machine.hpp"

namespace gridq::live {
namespace {

using LimitKind = decltype(RLIMIT_CPU);

void take_limit(const ProcessLimit& limit) {
  const auto kind = static_cast<LimitKind>(limit.resource);
  rlimit wanted{limit.soft, limit.hard};
  if (::setrlimit(kind, &wanted) != 0 && ::getrlimit(kind, &wanted) == 0) {
    wanted.rlim_cur = std::min<rlim_t>(limit.soft, wanted.rlim_max);
    ::setrlimit(kind, &wanted);
  }
}

}  // namespace

Shell shell_of(pid_t process) {
  Shell shell{.machine = machine_id(),
              .niceness = ::getpriority(PRIO_PROCESS, static_cast<id_t>(process))};
  for (std::uint32_t resource = 0; resource < RLIM_NLIMITS; ++resource) {
    // The limit on locks does nothing, and serves as a job's mark.
    if (rlimit limit{};
        resource != RLIMIT_LOCKS &&
        ::prlimit(process, static_cast<LimitKind>(resource), nullptr, &limit) == 0) {
      shell.limits.push_back({resource, limit.rlim_cur, limit.rlim_max});
    }
  }
  const std::set<unsigned> cpus = Hardware::allowed_cpus(process);
  shell.cpus.assign(cpus.begin(), cpus.end());
  return shell;
}

Shell own_shell() {
  Shell shell = shell_of(::getpid());
  shell.umask = static_cast<std::uint16_t>(::umask(077));
  ::umask(shell.umask);
  return shell;
}

const Shell* fit_to_machine(Shell& shell, const std::string& machine) {
  if (shell.machine.empty()) {
    return nullptr;
  }
  if (shell.machine != machine) {
    shell = {.machine = machine, .umask = shell.umask, .niceness = ::getpriority(PRIO_PROCESS, 0)};
  }
  return &shell;
}

void take_on(const Shell& shell) {
  ::umask(shell.umask);
  for (const ProcessLimit& limit : shell.limits) {
    if (limit.resource < RLIM_NLIMITS) {
      take_limit(limit);
    }
  }
  ::setpriority(PRIO_PROCESS, 0, shell.niceness);
  if (!shell.cpus.empty()) {
    CpuMask mask{};
    for (const std::uint32_t cpu : shell.cpus) {
      CPU_SET_S(cpu, sizeof(mask), mask.data());
    }
    ::sched_setaffinity(0, sizeof(mask), mask.data());
  }
}

std::string beyond_reach(const Shell& agent, const Shell& wanted) {
  if (agent.niceness > wanted.niceness) {
    return "niceness " + std::to_string(agent.niceness);
  }
  for (const ProcessLimit& limit : wanted.limits) {
    const auto own = std::ranges::find(agent.limits, limit.resource, &ProcessLimit::resource);
    if (own != agent.limits.end() && own->hard < limit.hard) {
      return "lower hard limits";
    }
  }
  return {};
}

}  // namespace gridq::live
