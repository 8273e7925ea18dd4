// What a program inherits from its shell: the umask, limits, niceness and CPUs.
#pragma once

#include <sys/types.h>

#include "messages/job.hpp"

namespace gridq::live {

Shell own_shell();
/// Of a process on this machine, without its umask.
Shell shell_of(pid_t process);

/// Leaves of `shell` what means the same on `machine`, and returns it; null if it says nothing.
const Shell* fit_to_machine(Shell& shell, const std::string& machine);

/// Makes it this process's own, as far as the kernel allows. It allocates nothing, so that a child
/// that still shares its parent's memory can call it.
void take_on(const Shell& shell);

/// What a child of `agent` cannot get of `wanted` without privileges, in words; empty if nothing.
std::string beyond_reach(const Shell& agent, const Shell& wanted);

}  // namespace gridq::live
