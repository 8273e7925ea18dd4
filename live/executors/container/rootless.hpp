// What a container runtime can do for the agent's user. It is read from files, since asking the
// runtime would add up to a second to the start of every grid.
#pragma once

#include <unistd.h>

#include "live/system/file.hpp"

namespace gridq::live {

struct Account {
  uid_t user = ::geteuid();
  /// /sys and /run are read beneath it.
  fs::path root = "/";
};

struct RuntimeRights {
  /// The container's root is the agent's user.
  bool rootless = false;
  /// A runtime fails if it is asked for a limit whose controller is not delegated to it.
  bool limits_cpu = true;
  bool limits_memory = true;
};

RuntimeRights podman_rights(const Account& account);
RuntimeRights docker_rights(const Account& account);

}  // namespace gridq::live
