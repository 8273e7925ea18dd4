// Sees to it that jobs never outlive their resource agent.
#pragma once

#include "live/executors/container/containers.hpp"

namespace gridq::live {

/// Forks, and returns in the child, which is the agent. The parent stays behind as its supervisor:
/// it passes signals on, and once the agent has ended, however it did, ends what is left and exits.
/// If the supervisor is killed, the agent gets SIGTERM. Call it before any thread is started.
/// `containers` may be null.
void continue_under_supervisor(const Containers* containers);

}  // namespace gridq::live
