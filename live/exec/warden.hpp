// Sees to it that jobs never outlive their resource agent.
#pragma once

namespace gridq::live {

/// Forks, and returns in the child, which is the agent. The parent stays behind as its warden: it
/// passes signals on, and once the agent has ended, however it did, ends what is left and exits.
/// If the warden is killed, the agent gets SIGTERM. Call it before any thread is started.
void continue_under_warden();

}  // namespace gridq::live
