#include "live/executors/container/rootless.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>

#include "base/strings.hpp"

namespace gridq::live {
namespace {

/// A rootless runtime gets its cgroups from the user's own systemd, and only under cgroup v2.
RuntimeRights rootless_rights(const Account& account) {
  const std::string controllers =
      read_if_there(
          account.root /
          fmt::format("sys/fs/cgroup/user.slice/user-{0}.slice/user@{0}.service/cgroup.controllers",
                      account.user))
          .value_or("");
  const std::vector<std::string_view> delegated = split(trim(controllers), ' ');
  return {.rootless = true,
          .limits_cpu = std::ranges::count(delegated, "cpu") > 0,
          .limits_memory = std::ranges::count(delegated, "memory") > 0};
}

}  // namespace

RuntimeRights podman_rights(const Account& account) {
  return account.user == 0 ? RuntimeRights{} : rootless_rights(account);
}

RuntimeRights docker_rights(const Account& account) {
  constexpr std::string_view local = "unix://";
  const char* const host = std::getenv("DOCKER_HOST");
  fs::path socket = account.root / fmt::format("run/user/{}/docker.sock", account.user);
  if (host != nullptr && *host != '\0') {
    socket = std::string_view{host}.starts_with(local) ? host + local.size() : "";
  }
  struct stat status {};
  const bool is_own = ::stat(socket.c_str(), &status) == 0 && status.st_uid == account.user;
  return is_own && account.user != 0 ? rootless_rights(account) : RuntimeRights{};
}

}  // namespace gridq::live
