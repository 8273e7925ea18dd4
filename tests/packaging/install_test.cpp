// This build, installed to a prefix and packed for Debian. Nothing is installed on the machine.
#include <fmt/core.h>

#include "tests/support/live_grid.hpp"

namespace gridq::testing {
namespace {

using ::testing::AllOf;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::Not;

class Installed : public LiveGrid {
 protected:
  /// The script has $build and $source.
  std::string with_trees(const std::string& script) const {
    return run(fmt::format("set -o pipefail; umask 022; build='{}' source='{}'\n{}", GRIDQ_BUILD,
                           source_file("").string(), script));
  }

  /// Each install and each pack writes a manifest in the build folder, so they take turns.
  void install() const {
    with_trees(R"(flock "$build/packaging" cmake --install "$build" --prefix "$PWD/usr")");
  }

  /// Where it may mount, the checkout and the build folder are empty while it runs.
  std::string check_install() const {
    return with_trees(R"sh(chmod 755 .; cp "$source/scripts/check-install" .
        check='PATH=/usr/bin:/bin ./check-install usr --set sim.duration=200s'
        if unshare --mount mount -t tmpfs none "$build" 2>/dev/null; then
          unshare --mount bash -ec 'mount -t tmpfs none "$1"; mount -t tmpfs none "$2"; '"$check" \
            hidden "$build" "$source"
        else
          bash -c "$check"
        fi)sh");
  }

  static auto is_whole() {
    return AllOf(Not(HasSubstr("as root")), HasSubstr("The paper's experiment"),
                 HasSubstr("quickest/quickest"), EndsWith("All is well.\n"));
  }
};

TEST_F(Installed, APrefixWorksWithoutTheCheckout) {
  install();
  EXPECT_THAT(check_install(), is_whole());
}

TEST_F(Installed, TheWorkerPackageWorksAloneAndTheOtherAddsTheRest) {
  with_trees(R"(flock "$build/packaging" cpack --config "$build/CPackConfig.cmake" -B debs)");
  EXPECT_THAT(run("dpkg-deb -f debs/gridq-worker_*.deb Depends"),
              AllOf(HasSubstr("libzmq"), HasSubstr("libsqlite3"), Not(HasSubstr("simgrid")),
                    Not(HasSubstr("coinor"))));
  EXPECT_THAT(run("dpkg-deb -f debs/gridq_*.deb Depends"),
              AllOf(HasSubstr("gridq-worker (= "), HasSubstr("simgrid"), HasSubstr("cbc")));
  run("dpkg-deb -x debs/gridq-worker_*.deb .");
  EXPECT_THAT(check_install(), EndsWith("has no simulator\nAll is well.\n"));
  run("dpkg-deb -x debs/gridq_*.deb .");
  EXPECT_THAT(check_install(), is_whole());
}

TEST_F(Installed, TheUnitsCommandsRun) {
  install();
  EXPECT_EQ(run(R"sh(mkdir etc; printf '[broker.main]\n' >etc/grid.toml
      start() {
        eval "exec $(sed -n "s|^ExecStart=||; T; s|%i|$2|g; s|/etc/gridq|etc|; s|/var/lib/gridq|state|; p" \
          "usr/lib/systemd/system/$1@.service")" 2>"$2.log"
      }
      start gridq-agent main &
      await gridq invite extra --role resource --out etc/extra.access
      start gridq-joined extra &
      gridq run -- echo served
      gridq down)sh"),
            "served\n");
}

TEST_F(Installed, SystemdAcceptsTheUnits) {
  install();
  if (box.run("command -v systemd-analyze").exit_code != 0) {
    GTEST_SKIP() << "systemd-analyze is not installed";
  }
  EXPECT_EQ(run(R"sh(cd usr/lib/systemd/system; sed -i "s|^Exec[A-Za-z]*=|&$OLDPWD/usr/bin/|" ./*
      systemd-analyze verify --man=no ./gridq-{agent,joined}@a.service 2>&1)sh"),
            "");
}

TEST_F(Installed, TheManPageHasTheVerbsAndFlagsOfAllThreePrograms) {
  install();
  const std::string page = run("zcat usr/share/man/man1/gridq-sim.1.gz | tr -d '\\\\'");
  for (const char* const part :
       {".SS gridq submit\n", "fB--each-linefR fIFILEfR", "fIresource|clientfR", "fB--seedsfR",
        ".SS gridq batch plan\n", ".SS gridq service study\n", "Example: fBgridq wait lastfR"}) {
    EXPECT_THAT(page, HasSubstr(part));
  }
}

TEST_F(Installed, BashCompletesVerbsAndFlags) {
  const auto offers = [&](const std::string& words) {
    return with_trees(fmt::format(R"sh(source "$source/packaging/completion.bash"
        COMP_WORDS=(gridq {}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
        _gridq gridq "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"; echo -n "${{COMPREPLY[*]}}")sh",
                                  words));
  };
  EXPECT_EQ(offers("su"), "submit");
  EXPECT_EQ(offers("--v"), "--version");
  EXPECT_EQ(offers("up grid.toml --de"), "--detach");
  EXPECT_EQ(offers("batch ''"), "plan run study");
  EXPECT_EQ(offers("sim --see"), "--seed --seeds");
  EXPECT_EQ(offers("service study --see"), "--seed");
  EXPECT_EQ(offers("history --name li"), "");
  EXPECT_EQ(offers("run -- ls --d"), "");
}

}  // namespace
}  // namespace gridq::testing
