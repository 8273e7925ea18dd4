// How inputs, outputs and logs travel, also when files change or disks fail.
#include "tests/support/live_grid.hpp"

namespace gridq::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

class Staging : public LiveGrid {
 protected:
  /// `guest` is gridq for an invited user on another machine.
  std::string run_with_guest(const std::string& script) const {
    return run(R"sh(grid <<<"address = \"127.0.0.1:$(free_port)\""$'\n[resource.r]'
                    gridq invite guest --role client --out guest.access &>/dev/null
                    top=$PWD
                    guest() { GRIDQ_DIR=$top/guest GRIDQ_MACHINE=laptop gridq "$@"; }
                    guest join guest.access &>/dev/null
                    mkdir work; cd work
                    )sh" +
               script);
  }

  /// `big` is sent first and slowly, so there is time to change the files that follow it.
  std::string run_on_slow_link(const std::string& script) const {
    return run(R"sh(grid <<<$'[resource.r]\n[[link]]\nbetween = ["main", "r"]\nbandwidth = "4MB/s"'
                    has_begun() { find "$1" -name big | grep -q .; }
                    )sh" +
               script);
  }
};

class StagingDisks : public LiveGrid {
 protected:
  void SetUp() override {
    if (box.run(unshare_ + "true").exit_code != 0) {
      GTEST_SKIP() << "this user may not make a mount namespace";
    }
  }

  std::string play(const std::string& story) const {
    return run(unshare_ + "'" + source_file("tests/live/failing_disks.sh").string() + "' " + story);
  }

 private:
  std::string unshare_ = "unshare --map-root-user --mount ";
};

TEST_F(Staging, AnInputThatChangesOnItsWayIsSentAgain) {
  EXPECT_EQ(run_on_slow_link(R"sh(
      replace() { echo longer than before >new; mv new small; }
      grow() { echo more >>small; }
      rewrite() { touch -r small then; echo new 1<>small; touch -r then small; }
      fill() { echo filled >small; }
      for change in replace grow rewrite fill; do
        head -c 3M /dev/urandom >big
        echo old >small
        if [[ $change == fill ]]; then : >small; fi
        gridq submit --input big --input small -- cat small >/dev/null
        await has_begun state; $change
        gridq wait last 2>/dev/null; gridq logs last
        await eval '! has_begun state'
      done)sh"),
            "longer than before\nold\nmore\nnew\nfilled\n");
}

TEST_F(Staging, AnOutputThatChangesOnItsWayMakesTheTaskRunAgain) {
  EXPECT_EQ(run_on_slow_link(R"sh(
      gridq submit --output big --output small -- sh -c 'truncate -s 4M big; echo true >small'
      await compgen -G '.gridq-*/big'
      echo fake 1<>"$(find state -name small)"
      gridq wait 1 2>/dev/null; cat small; field 1 attempts)sh"),
            "1\ntrue\n2\n");
}

TEST_F(Staging, TimesAndLinksAreKeptBothWaysForOwnersAndGuests) {
  const std::string listing =
      "d 1000000000\nf 1000000000\nl file\nl /etc/passwd\nl nowhere\nl ..\nf\nbeside\n";
  EXPECT_EQ(run_with_guest(R"sh(
      mkdir in; echo text >in/file; echo beside >beside
      ln -s file in/near; ln -s /etc/passwd in/far; ln -s nowhere in/broken; ln -s .. in/up
      ln -s ../beside in/aside; touch -d @1000000000 in/file in
      for user in gridq guest; do
        for _ in new again; do $user run --input in --output $user -- cp -a in $user; done
        rm -r $user; $user run --input in --output $user -- cp -a in $user
        find $user $user/file -maxdepth 0 -printf '%y %Ts\n'
        find $user/{near,far,broken,up} -printf '%y %l\n'; find $user/aside -printf '%y\n'; cat $user/aside
      done)sh"),
            listing + listing);
}

TEST_F(Staging, OnlyLinksThatTheUserNamesAreFollowedOutOfTheFolder) {
  EXPECT_EQ(run_with_guest(R"sh(
      mkdir ../elsewhere data; echo far >../elsewhere/file; ln -s "$top/elsewhere" data/door
      for user in gridq guest; do
        $user run --input data --input data/door -- sh -c 'test ! -L data/door; cat data/door/file'
        $user run --output $user -- sh -c "mkdir $user; ln -s '$top/elsewhere' $user/door"
        $user run --output $user -- sh -c "mkdir -p $user/door; touch $user/door/new"
        ls $user/door
      done
      first=$(guest submit --output out -- sh -c "mkdir out; ln -s '$top/elsewhere' out/door")
      guest run --after "$first" --input out/door/file -- cat out/door/file 2>&1 | grep -o 'link out of.*'
      ls ../elsewhere)sh"),
            "far\nnew\nfar\nnew\nlink out of the job's folder\nfile\n");
}

TEST_F(Staging, AGuestsJobReadsWhatEarlierJobsWrote) {
  EXPECT_EQ(run_with_guest(R"sh(
      exec 3>&1 >/dev/null
      mkdir parts sub; echo old >stale; echo mine >parts/own; gridq drain r 2>&1
      guest submit --output stale --output absent -- sh -c 'echo new >stale; echo made >absent'
      guest submit --after 1 --array 1-2 --output parts/{} -- sh -c 'echo part {} >parts/{}'
      guest submit --after 2 --cwd sub --output stale -- sh -c 'echo below >stale'
      guest submit --after 3 --input stale --input absent --input parts --input sub -- sh -c 'cat stale absent parts/* sub/stale'
      gridq drain r --undo 2>&1; guest wait 4 2>&1
      exec >&3; guest logs 4
      guest run --after 1 --input stale -- cat stale
      echo edited >stale; guest run --after 1 --input stale -- cat stale
      guest run --after 1 --input never -- true 2>&1 | grep -o 'the input.*')sh"),
            "new\nmade\npart 1\npart 2\nmine\nbelow\nnew\nedited\n"
            "the input never: No such file or directory\n");
}

TEST_F(Staging, ABrokerThatRestartsGoesOnWithALongLog) {
  EXPECT_EQ(run(R"sh(grid <<<'[resource.r]'
      gridq submit -- sh -c 'seq 1000000; seq 9 >&2; until test -e go; do sleep 0.02; done; seq 500000'
      await eval 'gridq logs 1 2>&1 >/dev/null | grep -q 9'
      broker=$(agent main pid); kill -9 "$broker"; await gone "$broker"
      gridq up --detach 2>/dev/null; touch go; gridq wait 1 2>/dev/null
      gridq logs 1 2>errors | cmp - <(seq 1000000; seq 500000); cmp errors <(seq 9)
      field 1 attempts)sh"),
            "1\n1\n");
}

TEST_F(StagingDisks, AResultWaitsForLogsThatCannotBeWritten) {
  EXPECT_THAT(play("read_only_logs"),
              AllOf(HasSubstr("results wait for its disk"), HasSubstr("Read-only file system"),
                    HasSubstr("quiet jobs go on\ncompleted 1\n")));
}

TEST_F(StagingDisks, StdoutNeedsRoomOnlyOnce) { EXPECT_EQ(play("long_stdout"), "completed 1\n"); }

TEST_F(StagingDisks, OutputsWaitForRoomAtTheirDestination) {
  EXPECT_THAT(play("full_home"), AllOf(HasSubstr("No space left"), HasSubstr("completed 1\n")));
}

TEST_F(StagingDisks, AFullResourceStillSendsStdoutAndWaitsWithInputs) {
  EXPECT_THAT(play("full_resource"),
              AllOf(HasSubstr("tasks wait for its disk"), HasSubstr("completed 1\ncompleted 1\n")));
}

TEST_F(StagingDisks, InputsThatDoNotFitGoToAnotherResource) {
  EXPECT_EQ(play("small_resource"), "roomy\n");
}

}  // namespace
}  // namespace gridq::testing
