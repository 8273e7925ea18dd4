// Jobs and services with an image, on real Podman.
#include <unistd.h>

#include "tests/support/live_grid.hpp"

namespace gridq::testing {
namespace {

using ::testing::HasSubstr;

class Containers : public LiveGrid {
 protected:
  void SetUp() override {
    if (const Finished tried = box.run(prelude_ + "make_image; can_run_containers");
        tried.exit_code != 0) {
      GTEST_SKIP() << "Podman cannot run containers here: " << tried.err;
    }
  }

  ~Containers() override { box.run(prelude_ + "gridq down; clean_podman"); }

  /// On a grid with the resource `boxes`, which also has `keys`, and the resource `plain`.
  std::string on_grid(const std::string& script, const std::string& keys = "") const {
    return run(prelude_ + R"sh(grid <<EOF
                                 [resource.plain]
                                 executor = "process"
                                 [resource.boxes]
                                 cores = 2
                                 executor = "container"
                                 $(container_keys)
                                 )sh" +
               keys + "\nEOF\n" + script);
  }

 private:
  std::string prelude_ =
      "source '" + source_file("tests/live/executors/podman.sh").string() + "'\n";
};

TEST_F(Containers, AJobRunsInItsImageAndItsFolderAndPassesOnOutputAndCode) {
  EXPECT_EQ(
      on_grid(R"sh(mkdir 'a, "b":c'; export SECRET=outside
                         code gridq run --image $image --cwd 'a, "b":c' --env 'A= x #y' --env $'B=1\n2' -- sh -c '
                           test -e /usr/bin/gridq || test -e /etc/debian_version || echo inside
                           echo "$GRIDQ_RESOURCE $GRIDQ_JOB [$A] [$B] [$SECRET]"
                           echo made >file && touch "$TMPDIR/x" && exit 125'
                         cat 'a, "b":c/file'; field 1 attempts; containers
                         gridq run --image $image
                         gridq run --require @boxes -- sh -c 'test -e /etc/passwd -a -d /usr && echo a plain process')sh"),
      "inside\nboxes 1 [ x #y] [1\n2] []\n[125]\nmade\n1\n0\nits own command\na plain process\n");
}

TEST_F(Containers, FilesAreStagedAndTheUsualImageServesJobsWithNone) {
  EXPECT_EQ(on_grid(R"sh(echo quiet >in
                         gridq run --require @boxes --input in --output up/out -- sh -c 'test -d /usr || tr a-z A-Z <in >up/out'
                         cat up/out)sh",
                    "image = \"$image\""),
            "QUIET\n");
}

TEST_F(Containers, AScriptGetsItsStdinAndHandsInItsCheckpoint) {
  EXPECT_EQ(on_grid(R"sh(echo 'cat >saved; exit 3' >job.sh
                         echo piped | code gridq run --require @boxes --script job.sh --stdin --checkpoint saved
                         cat saved)sh",
                    "image = \"$image\""),
            "[3]\npiped\n");
}

TEST_F(Containers, CpusAndMemoryAreLimits) {
  if (::geteuid() != 0) {
    GTEST_SKIP() << "Podman may be unable to set limits without root";
  }
  EXPECT_EQ(on_grid(R"sh(gridq run --image $image --memory 32MiB -- sh -c 'cd /sys/fs/cgroup
                           cat memory.max memory/memory.limit_in_bytes cpu.max cpu/cpu.cfs_quota_us 2>/dev/null; true' | cut -d' ' -f1
                         code gridq run --image $image --memory 32MiB -- tail /dev/zero | tail -n 1)sh"),
            "33554432\n100000\n[137]\n");
}

TEST_F(Containers, AMissingImageOrProgramIsNamed) {
  const std::string said = on_grid(R"sh(code gridq run --image localhost/absent -- echo
                                        code gridq run --image $image -- absent; containers)sh");
  EXPECT_THAT(said, HasSubstr("Podman cannot start localhost/absent: Error: localhost/absent: "
                              "image not known\n[125]\n"));
  EXPECT_THAT(said, ::testing::EndsWith("[127]\n0\n"));
}

TEST_F(Containers, CancelAndTimeLimitRemoveThemEvenIfTheyIgnoreTheSignal) {
  EXPECT_EQ(on_grid(R"sh(gridq submit --image $image -- sh -c 'trap "touch asked" TERM; touch began
                                                               while :; do sleep 0.05; done'
                         await test -e began; gridq cancel 1
                         code gridq run --image $image --time-limit 1s -- sleep 600
                         await no_containers; ls asked
                         await rmdir state/agents/boxes/containers)sh"),
            "1\ngridq: job 2 failed: ran past its time limit of 1s\n[124]\nasked\n");
}

TEST_F(Containers, TheyEndWithTheirResourceHoweverItEnds) {
  EXPECT_EQ(
      on_grid(R"sh(gridq submit --image $image -- sh -c 'touch began; test -e go || exec sleep 600'
                         await rm began; containers
                         kill -KILL "$(agent boxes pid)"; await no_containers

                         gridq up --detach; await rm began
                         resource=$(agent boxes pid); supervisor=$(ps -o ppid= -p "$resource")
                         left=$(own_podman ps --quiet)
                         kill -STOP $supervisor; kill -KILL "$resource" $supervisor; await gone "$resource"
                         containers
                         gridq up --detach; await rm began
                         own_podman ps --all --quiet | grep -c "$left" || true

                         gridq down; containers)sh"),
      "1\n1\n1\n0\n0\n");
}

TEST_F(Containers, AServiceRunsInOneAndIsMeasuredAndSuspendedThere) {
  EXPECT_EQ(on_grid(R"sh(cat >web.toml <<EOF
                           [service.web]
                           image = "$image"
                           command = ["sh", "-c", "trap exit TERM; echo serving; while :; do :; done"]
                           cpu = 1
EOF
                         gridq service apply web.toml >/dev/null
                         serves() { gridq service logs web | grep serving; }
                         is_busy() { gridq service list --json | jq -e '.[0].runs[0].cpu > 0.1'; }
                         await serves; await is_busy; containers
                         state_is() { [[ $(ps -o stat= -p "$(own_podman inspect --latest -f '{{.State.Pid}}')") == $1* ]]; }
                         gridq service suspend web >/dev/null; await state_is T
                         gridq service resume web >/dev/null; await state_is R
                         gridq service remove web >/dev/null; await no_containers)sh"),
            "1\n");
}

TEST_F(Containers, ABatchKeepsTasksWithAnImageOffOtherNodes) {
  EXPECT_EQ(on_grid(R"sh(printf 'name,time,command\na,1,echo\nb,1,echo\nc,1,echo\n' |
                           gridq batch run - --image $image --json | jq -r '[.tasks[].actual.node] | join(" ")')sh"),
            "boxes boxes boxes\n");
}

using NoRuntime = LiveGrid;

TEST_F(NoRuntime, AnImageIsRefusedAndSoIsAResourceThatNeedsOne) {
  const std::string said = run(R"sh(mkdir bare; ln -s "$(command -v gridq)" bare/
      code env PATH="$PWD/bare" gridq submit --image busybox -- true
      gridq down 2>/dev/null
      printf '[broker.main]\n[resource.r]\nexecutor = "container"\n' >grid.toml
      code env PATH="$PWD/bare" gridq agent grid.toml r
      echo 'container_runtime = ["./nowhere"]' >>grid.toml
      code gridq up grid.toml --detach)sh");
  EXPECT_THAT(said,
              HasSubstr("no resource of this grid runs containers; install Podman or Docker"));
  EXPECT_THAT(said,
              HasSubstr("grid.toml:2: resource.r.executor: containers need podman or docker"));
  EXPECT_THAT(said, HasSubstr("resource.r.container_runtime: there is no program"));
  EXPECT_THAT(said, ::testing::Not(HasSubstr("[0]")));
}

}  // namespace
}  // namespace gridq::testing
