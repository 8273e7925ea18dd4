// The promises of docs/reliability.md, on real processes.
#include <zmq.hpp>

#include "base/errors.hpp"
#include "client/client.hpp"
#include "live/system/machine.hpp"
#include "messages/codec.hpp"
#include "tests/support/live_grid.hpp"

namespace gridq::testing {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::StartsWith;
using ::testing::ThrowsMessage;

class Reliability : public LiveGrid {
 protected:
  std::string chaos(const std::string& victims) const {
    return run("source '" + source_file("tests/live/chaos.sh").string() + "'; chaos " + victims);
  }

  live::Access owner() const {
    return live::Access::load(box.path() / "state/agents/main/owner.access");
  }

  static Order order() {
    return {.token = live::random_token(), .command = {.arguments = {"true"}}};
  }

  /// Defines `skewed COMMAND…`, whose wall clock is off by what the file `skew` says.
  static constexpr std::string_view skewed = R"sh(
    skewed() {
      LD_PRELOAD=$(echo /usr/lib/*/faketime/libfaketimeMT.so.1) FAKETIME_TIMESTAMP_FILE=$PWD/skew \
        FAKETIME_NO_CACHE=1 FAKETIME_DONT_FAKE_MONOTONIC=1 "$@"
    }
  )sh";
};

TEST_F(Reliability, EveryJobCompletesThoughAgentsAreKilledFiftyTimes) {
  EXPECT_THAT(chaos("main hub-1 hub-2 r-1 r-2"),
              StartsWith("ids: 2000, completed: 2000 of 2000, never ran: 0\n"));
}

TEST_F(Reliability, NoJobRunsTwiceWhenOnlyBrokersAndRoutersAreKilled) {
  EXPECT_EQ(chaos("main main hub-1 hub-2"),
            "ids: 2000, completed: 2000 of 2000, never ran: 0\nran twice: 0\n");
}

TEST_F(Reliability, OnAFullDiskTheBrokerRefusesJobsKeepsAnsweringAndResumes) {
  const std::string unshare = "unshare --map-root-user --mount ";
  if (box.run(unshare + "true").exit_code != 0) {
    GTEST_SKIP() << "this user may not make a mount namespace";
  }
  EXPECT_THAT(run(unshare + "'" + source_file("tests/live/full_disk.sh").string() + "'"),
              AllOf(ContainsRegex("^1\n2\ngridq: the job is refused.*disk is full[^\n]*\n\\[1]\n"
                                  "The broker takes and starts no jobs[^\n]*disk is full\n"
                                  "gridq: the job is refused[^\n]*\n\\[1]\n"),
                    EndsWith("resumed\ncompleted completed completed\nloud\nquiet\n")));
}

TEST_F(Reliability, ADamagedJournalIsKeptAndSalvageSaysWhichJobsAreLost) {
  EXPECT_THAT(run(R"sh(grid <<<'[resource.r]'; gridq drain r 2>/dev/null >&2
                       for name in first "$(printf 'needle%.0s' {1..600})" third; do gridq submit -- echo "$name"; done
                       gridq submit --after 2 -- true; gridq down 2>/dev/null
                       journal=state/agents/main/journal.db
                       at=$(grep -abo needle $journal | sed -n '300s/:.*//p')
                       dd if=/dev/zero of=$journal bs=1 seek="$at" count=100 conv=notrunc status=none
                       cp $journal damaged
                       code gridq up --detach; cmp $journal damaged
                       gridq salvage; cmp $journal.damaged-*[0-9] damaged
                       gridq up --detach 2>/dev/null; gridq drain r --undo 2>/dev/null >&2
                       gridq wait 1 3 2>/dev/null; gridq logs 3; gridq submit -- true)sh"),
              AllOf(HasSubstr("journal.db is damaged"), HasSubstr("`gridq salvage`"),
                    HasSubstr("Jobs kept: 2\nJobs lost: 2 4\n"), EndsWith("third\n5\n")));
}

TEST_F(Reliability, TheJobsOfANewJournalDoNotShowTheLogsOfTheLastOne) {
  EXPECT_EQ(
      run(R"sh(gridq run -- echo old >/dev/null; gridq down; rm state/agents/broker/journal.db*
                     gridq submit --cpus 9999 -- true; gridq logs 1
                     cat state/agents/broker/logs.before-*/1/*.out)sh"),
      "1\nold\n");
}

TEST_F(Reliability, DamagedLearnedStateIsSetAsideWithAWarning) {
  EXPECT_THAT(run(R"sh(grid <<<'[resource.r]'; gridq down 2>/dev/null
                       echo '{"format": "gridq-lea' >state/agents/main/learned.json
                       gridq up --detach 2>/dev/null; gridq run -- echo works
                       cat state/agents/main/learned.json.*.unread; grep -c 'aside' state/agents/main/log)sh"),
              "works\n{\"format\": \"gridq-lea\n1\n");
}

TEST_F(Reliability, OldJobsGoWithTheirFilesAndTheJournalShrinks) {
  EXPECT_THAT(run(R"sh(grid <<<$'keep_jobs = 2\n[resource.r]'
                       size() { stat -c %s state/agents/main/journal.db; }
                       is_small() { gridq run -- true && (($(size) < 2000000)); }
                       seq -f '%0100.0f' 100000 >lines
                       gridq submit --require absent --each-line lines -- true 2>/dev/null
                       gridq run -- echo some output; test -d state/agents/main/logs/2
                       gridq submit --require absent --after 2 -- true 2>/dev/null
                       (($(size) > 10000000)); gridq cancel 1 2>/dev/null
                       await is_small; await test ! -e state/agents/main/logs/2
                       code gridq logs 2
                       gridq down 2>/dev/null; gridq up --detach 2>/dev/null; field 3 state)sh"),
              AllOf(HasSubstr("no job 2, or it is no longer kept"), EndsWith("[2]\nwaiting\n")));
}

TEST_F(Reliability, JobsAreForgottenByAgeAndTheirIdsAreNotReused) {
  EXPECT_EQ(run(R"sh(grid <<<$'keep_for = "1s"\n[resource.r]'; gridq run -- true
                     none_is_kept() { [[ $(gridq jobs all --json | jq length) == 0 ]]; }
                     await none_is_kept; gridq down 2>/dev/null; gridq up --detach 2>/dev/null
                     gridq submit -- true)sh"),
            "2\n");
}

TEST_F(Reliability, ABrokerThatStoodStillForSeveralLeasesDropsNobody) {
  EXPECT_EQ(run(R"sh(grid <<<$'[network]\nlease = "1s"\n[resource.r]'
                     gridq submit -- sh -c 'echo ran >>ran; sleep 3; touch slept; until test -e go; do sleep 0.02; done'
                     await is 1 running; broker=$(agent main pid); kill -STOP "$broker"
                     await test -e slept; kill -CONT "$broker"
                     gridq run --deadline 1h -- touch go; gridq wait 1 2>/dev/null; cat ran)sh"),
            "1\nran\n");
}

TEST_F(Reliability, StepsOfTheWallClockChangeNoDeadlineOrLeaseEvenAcrossARestart) {
  EXPECT_EQ(run(std::string{skewed} + R"sh(echo +0 >skew; skewed grid <<<$'[resource.r]\ncores = 2'
                     gridq submit --deadline 1h --expire 2h -- sh -c 'until test -e go; do sleep 0.02; done'
                     await is 1 running; echo +10d >skew; gridq run --deadline 1h -- true
                     broker=$(agent main pid); kill -KILL "$broker"; await gone "$broker"
                     skewed gridq up --detach 2>/dev/null
                     gridq run --deadline 1h -- true; echo -10d >skew
                     touch go; gridq wait all 2>/dev/null
                     gridq jobs all --json | jq '(.[1].submitted - .[0].submitted) / 86400 | round'
                     field all late; field all attempts; gridq jobs 1 --json | jq '.[0].run_time | 0 <= . and . < 600')sh"),
            "1\n10\nfalse false false\n1 1 1\ntrue\n");
}

TEST_F(Reliability, AResourceWhoseClockIsMinutesBehindDelaysNothing) {
  EXPECT_EQ(run(std::string{skewed} + R"sh(grid <<<'[resource.r]'; resource=$(agent r pid)
                     kill "$resource"; await gone "$resource"
                     echo -10m >skew; skewed gridq up --detach 2>/dev/null
                     test $(($(date +%s) - $(gridq run --deadline 1min -- date +%s))) -gt 500; field 1 late)sh"),
            "false\n");
}

TEST_F(Reliability, AnAgentStopsThoughItsNeighbourTakesNothing) {
  EXPECT_EQ(run(R"sh(grid <<<'[resource.r]'
                     gridq submit -- sh -c 'until test -e go; do sleep 0.02; done; head -c 50M /dev/zero; touch wrote'
                     await is 1 running; broker=$(agent main pid); resource=$(agent r pid)
                     trap 'kill -CONT "$broker"' EXIT; kill -STOP "$broker"; touch go; await test -e wrote
                     kill "$resource"; await gone "$resource"; echo stopped)sh"),
            "1\nstopped\n");
}

TEST_F(Reliability, ASubmissionThatIsRepeatedAfterARestartMakesNoSecondJob) {
  run("grid </dev/null");
  const Order once = order();
  EXPECT_EQ(Client(owner(), true).ask<Accepted>(once).job, JobId{1});
  run(R"sh(broker=$(agent main pid); kill -KILL "$broker"; await gone "$broker"
           gridq up --detach)sh");
  EXPECT_EQ(Client(owner(), true).ask<Accepted>(once).job, JobId{1});
  EXPECT_EQ(run("field all id"), "1\n");
}

TEST_F(Reliability, MalformedMessagesAreDroppedAndCounted) {
  run("grid <<<'[resource.r]'");
  live::Loop loop;
  zmq::context_t context;
  bool answered = false;
  std::optional<live::Dialer> dialer;
  const auto ask = [&] {
    for (const std::string& body :
         {std::string{"junk"}, std::string(64, '\xff'), encode(Request{1, GetStatus{}})}) {
      dialer->send({Envelope::Kind::request, body});
    }
  };
  dialer.emplace(
      loop, context, owner().call(),
      live::Dialer::Events{.on_open = ask, .on_envelope = [&](const Envelope&, const std::string&) {
                             answered = true;
                           }});
  loop.run_until([&] { return answered; });
  EXPECT_EQ(run("gridq status --json | jq .dropped_messages; gridq run -- echo alive"),
            "2\nalive\n");
}

TEST_F(Reliability, AnOrderPastALimitIsRefusedWithThatLimit) {
  run("grid </dev/null");
  Client client{owner(), true};
  const auto expect_refused = [&](const std::string& limit,
                                  const std::function<void(Order&)>& alter) {
    Order altered = order();
    alter(altered);
    EXPECT_THAT([&] { client.ask<Accepted>(std::move(altered)); },
                ThrowsMessage<InputError>(HasSubstr(limit)));
  };
  expect_refused("10000000 tasks", [](Order& one) { one.terms.tasks = {{0, 10'000'000}}; });
  expect_refused("4096 bytes in a name", [](Order& one) { one.terms.name.assign(4097, 'x'); });
  expect_refused("131000 bytes in a line",
                 [](Order& one) { one.lines = std::string(131'001, 'x') + '\0'; });
  expect_refused("4000000 bytes of command", [](Order& one) {
    one.numbering = {{1, 1}};
    one.lines = std::string(100'000, 'x') + '\0';
    one.command.arguments.resize(50, "{}");
  });
  expect_refused("can take 255MB", [](Order& one) { one.lines.assign(256'000'000, 'x'); });
  EXPECT_EQ(client.ask<Accepted>(order()).job, JobId{1});
}

}  // namespace
}  // namespace gridq::testing
