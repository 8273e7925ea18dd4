// Shares, groups and container runtimes on machines unlike the one that runs the tests. Folders
// stand in for the kernel here; scripts/check-guest tries the real one.
#include <gmock/gmock.h>
#include <unistd.h>

#include "live/executors/container/container_runtime.hpp"
#include "live/executors/process/cpu_sharer.hpp"
#include "live/system/loop.hpp"
#include "resource/divide_cores.hpp"
#include "tests/support/sandbox.hpp"

namespace gridq::live {
namespace {

using gridq::testing::Sandbox;
using ::testing::Contains;
using ::testing::IsSupersetOf;
using ::testing::Not;
using ::testing::StartsWith;

/// The quotas, in microseconds per 100 ms, of two lanes with a thread each.
std::string caps_of(std::uint32_t cores, std::size_t processors, double quota, double weight) {
  const Sandbox box;
  for (const std::string lane : {"0", "1", "2"}) {
    box.write("group/lane-" + lane + "/cgroup.procs", "");
    box.write("group/lane-" + lane + "/cpu.max", "max");
  }
  box.write("group/cgroup.subtree_control", "");
  Loop loop;
  CpuSharer sharer{loop,
                   {cores, processors, [quota] { return quota; }, Allocation::provisioning,
                    std::make_unique<Cgroups>(box.path() / "group", true, 3)}};
  std::vector<Allotment> lanes{{1, weight}, {1, 1}};
  divide_cores(cores, Allocation::provisioning, lanes);
  sharer.add(1'000'000'001, 0, 1);
  sharer.add(1'000'000'002, 1, 1);
  sharer.apportion(lanes);
  return box.read("group/lane-0/cpu.max") + ' ' + box.read("group/lane-1/cpu.max");
}

TEST(CpuShares, LanesAreCappedWhereWeightsWouldDivideNothing) {
  constexpr double none = std::numeric_limits<double>::infinity();
  EXPECT_EQ(caps_of(1, 1, none, 3), "max max");
  EXPECT_EQ(caps_of(1, 2, none, 3), "75000 25000");
  EXPECT_EQ(caps_of(1, 8, 0.5, 3), "37500 12500");
  EXPECT_EQ(caps_of(2, 2, 1.2, 20), "100000 20000");
  EXPECT_EQ(caps_of(3, 8, 3, 20), "200000 200000");
}

TEST(Cgroups, AGroupIsAbandonedOnlyOnceItIsUnlockedAndItsAgentIsGone) {
  const Sandbox box;
  const fs::path foreign = box.path() / "gridq-999999998";
  const fs::path dead = box.path() / "gridq-999999999-a";
  const fs::path released = box.path() / ("gridq-" + std::to_string(::getpid()));
  fs::create_directories(dead / "lane-0");
  fs::create_directories(released);
  const Cgroups of_another_namespace{foreign, false, 0};
  Cgroups::remove_abandoned(box.path());
  EXPECT_TRUE(fs::exists(foreign));
  EXPECT_TRUE(fs::exists(released));
  EXPECT_FALSE(fs::exists(dead));
}

std::vector<std::string> words_of(const std::string& runtime, const Account& account) {
  return ContainerRuntime{{runtime}, {}, account}
      .run({.folders = {"/job"}, .cpus = 2, .memory = Bytes{1000}}, "variables", "id")
      .arguments;
}

TEST(RootlessContainers, OnlyLimitsThatAreDelegatedAreAskedFor) {
  const Sandbox box;
  box.write("sys/fs/cgroup/user.slice/user-7.slice/user@7.service/cgroup.controllers",
            "memory pids\n");
  const std::vector<std::string> words = words_of("podman", {7, box.path()});
  EXPECT_THAT(words, IsSupersetOf({"--memory=1000", "--log-level=error"}));
  EXPECT_THAT(words, Not(Contains(StartsWith("--cpus"))));
  EXPECT_THAT(words_of("podman", {0, box.path()}), IsSupersetOf({"--memory=1000", "--cpus=2"}));
}

TEST(RootlessContainers, UnderTheUsersOwnDockerTheJobRunsAsRootWhichIsThatUser) {
  const Sandbox box;
  const uid_t user = ::geteuid() == 0 ? 7 : ::geteuid();
  const std::string socket = "run/user/" + std::to_string(user) + "/docker.sock";
  ::unsetenv("DOCKER_HOST");
  EXPECT_THAT(words_of("docker", {user, box.path()}),
              Contains(StartsWith("--user=" + std::to_string(user))));
  box.write(socket, "");
  ASSERT_EQ(::chown((box.path() / socket).c_str(), user, ::getegid()), 0);
  EXPECT_THAT(words_of("docker", {user, box.path()}), Contains("--user=0:0"));
}

}  // namespace
}  // namespace gridq::live
