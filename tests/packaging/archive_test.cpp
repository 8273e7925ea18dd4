// The relocatable archive, on a system that has nothing else.
#include <fmt/core.h>
#include <unistd.h>

#include "tests/support/live_grid.hpp"

namespace gridq::testing {
namespace {

using Archive = LiveGrid;

TEST_F(Archive, JoinsAGridAndRunsAJobAsAnOrdinaryUserBesideBusyboxAlone) {
  if (::geteuid() != 0 || box.run("unshare --mount true; command -v busybox").exit_code != 0) {
    GTEST_SKIP() << "this takes root and busybox";
  }
  box.write("enter", R"sh(mount --make-rprivate /proc
      mount --bind /proc root/proc
      for device in null urandom; do
        touch "root/dev/$device"; mount --bind "/dev/$device" "root/dev/$device"
      done
      exec env -i PATH=/bin HOME=/home/ann "$(command -v chroot)" --userspec 4321:4321 root sh -ec "$1")sh");
  EXPECT_EQ(run(fmt::format("set -o pipefail; umask 022; archive=$('{}' '{}' .)\n",
                            source_file("packaging/make-archive").string(), GRIDQ_BUILD) +
                R"sh(mkdir -p root/{bin,dev,proc,tmp,home/ann}; chmod 1777 root/tmp
      cp "$(command -v busybox)" root/bin; chroot root /bin/busybox --install -s /bin
      grid <<<"address = \"127.0.0.1:$(free_port)\""
      gridq invite far --role resource --out root/home/ann/far.access >/dev/null 2>&1
      cp "$archive" root/home/ann; chown -R 4321:4321 root/home/ann
      as_ann() { unshare --mount --propagation unchanged sh -e enter "cd; $1"; }
      trap 'as_ann "./gridq down" >/dev/null 2>&1' EXIT
      as_ann 'tar -xzf gridq-*.tar.gz; rm gridq-*.tar.gz; mv gridq-* "a: b"; ln -s "a: b/bin/gridq" .
              ./gridq join far.access' >/dev/null
      await agent_is far up
      echo hello >in
      gridq run --input in --output out -- sh -c 'tr a-z A-Z <in >out; id -u; ls /; env | grep -c ^LD_ || true' | xargs
      cat out
      # The launcher starts the agents of a private grid too.
      as_ann './gridq run --dir own -- echo private 2>/dev/null; ./gridq down --dir own >/dev/null 2>&1'
      cd 'root/home/ann/a: b/licences'; ls libc6 libzmq5 common-licenses/LGPL-2.1 | wc -l; cd "$OLDPWD")sh"),
            "4321 bin dev home proc tmp 0\nHELLO\nprivate\n3\n");
}

}  // namespace
}  // namespace gridq::testing
