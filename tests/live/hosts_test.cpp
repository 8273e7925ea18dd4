// Grids of several hosts. Each is a state folder and a machine name of its own, on loopback.
#include <zmq.hpp>

#include "live/grid/access.hpp"
#include "tests/support/live_grid.hpp"

namespace gridq::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

class Hosts : public LiveGrid {
 protected:
  Hosts() {
    box.write("hosts.sh",
              R"sh(on() { GRIDQ_MACHINE=$1 GRIDQ_DIR=${GRIDQ_DIR%/*}/state-$1 "${@:2}"; }
                               lab() { grid <<<"address = \"localhost:$(free_port)\""$'\n'"$1"; }
                               enter() { gridq invite "$1" --role "$2" --out "$1.access" && on "$1" gridq join "$1.access" "${@:3}"; }
                               )sh");
  }

  std::string run(const std::string& script) const {
    return LiveGrid::run("source hosts.sh\n" + script);
  }

  /// What the broker says to a client that dials with `alter`ed details.
  std::string refusal(const std::function<void(live::Dialer::Call&)>& alter) const {
    live::Dialer::Call call = live::Access::load(box.path() / "ann.access").call();
    alter(call);
    live::Loop loop;
    zmq::context_t context;
    std::string said;
    const live::Dialer dialer{
        loop,
        context,
        call,
        {.on_open = [&] { said = "admitted"; },
         .on_failure = [&](const live::Dialer::Failure& failure) { said = failure.reason; }}};
    loop.run_until([&] { return !said.empty(); });
    return said;
  }
};

TEST_F(Hosts, InitMakesPrivateKeysAndHostsStartInAnyOrder) {
  EXPECT_THAT(run(R"sh(gridq init --address "127.0.0.1:$(free_port)" --host far
                       stat -c %a grid.keys/* | sort -u
                       on far gridq up grid.toml --detach
                       gridq up grid.toml --detach; await agent_is far up
                       code gridq submit -- true
                       gridq drain local
                       gridq run --scratch -- sh -c 'echo "on $GRIDQ_RESOURCE"')sh"),
              AllOf(::testing::StartsWith("600\ngridq: the folder"), HasSubstr("rules out far"),
                    HasSubstr("on far\n")));
}

TEST_F(Hosts, NoVerbOverwritesOrIgnoresAConfigInSilence) {
  EXPECT_THAT(run(R"sh(lab ''; cp grid.toml before
                       code gridq invite ann --role client --out grid.toml
                       code gridq init grid.toml --host gpu9
                       cmp grid.toml before
                       code gridq up --detach
                       echo '[class.new]' >>grid.toml; touch -d '1 minute' grid.toml
                       code gridq up --detach)sh"),
              AllOf(HasSubstr("no access file; name another\n[2]"),
                    HasSubstr("without them\n[2]\nAll of this machine's agents are running."),
                    HasSubstr("grid.toml has changed since main started")));
}

TEST_F(Hosts, FilesTravelThroughARouter) {
  EXPECT_EQ(run(R"sh(head -c 30000000 /dev/urandom >big
                     grid <<EOF
[router.hub]
address = "127.0.0.1:$(free_port)"
scheduler = "rcsp"
[resource.far]
[[link]]
between = ["main", "hub"]
[[link]]
between = ["hub", "far"]
EOF
                     gridq run --input big --output copy -- cp big copy
                     cmp big copy; field 1 resource)sh"),
            "far\n");
}

TEST_F(Hosts, AnUrgentJobPassesABulkTransferOnASlowLink) {
  if (box.run("ip netns add gridq-$$ && ip netns delete gridq-$$").exit_code != 0) {
    GTEST_SKIP() << "this user may not make network namespaces";
  }
  // The bulk input needs 80 s, so the others can end first only by passing it.
  EXPECT_EQ(run("source '" + source_file("tests/live/bottleneck.sh").string() + R"sh('
                trap remove_hosts EXIT; start_hosts
                truncate --size 100MB big; echo text >small
                gridq submit --input big -- true; await has_sent 500000
                gridq run --deadline 1min --array 1-6 --input small --output {} -- cp small {}
                cat 6; field 1 state)sh"),
            "1\ntext\nwaiting\n");
}

TEST_F(Hosts, AnInvitedMachineOpensNoPortAndIsShutOutWhenRevoked) {
  EXPECT_THAT(run(R"sh(lab ''; enter extra resource --set cores=3 --set 'tags=["new"]'
                       await agent_is extra up; agent extra cores
                       gridq run --scratch --require new -- echo ran
                       pid=$(on extra agent extra pid)
                       ss -Hltnp | grep -c "pid=$pid," || true
                       gridq revoke extra; await gone "$pid"
                       gridq down; gridq up --detach
                       code on extra gridq agent extra.access extra
                       cat state/agents/main/log)sh"),
              AllOf(HasSubstr("3\nran\n0\n"), HasSubstr("has been revoked)\n[78]"),
                    HasSubstr("refused the unknown key")));
}

TEST_F(Hosts, OfTwoAgentsWithOneKeyTheOlderIsToldToStop) {
  EXPECT_THAT(run(R"sh(lab ''; enter extra resource; await agent_is extra up
                       older=$(on extra agent extra pid)
                       on twin gridq join extra.access; await gone "$older"
                       cat state-extra/agents/extra/log)sh"),
              HasSubstr("another agent with the same key has connected"));
}

TEST_F(Hosts, AnInvitedResourceFollowsAnEditedListOfClassesAndKeepsItsJobs) {
  EXPECT_EQ(run(R"sh(lab $'[policy]\nsharing = "static"\n[class.old]\nweight = 2'
                     enter far resource --set cores=1 >/dev/null 2>&1
                     gridq submit --scratch --class old -- sh -c "until [ -e $PWD/go ]; do sleep 0.02; done" >/dev/null
                     await is 1 running
                     gridq down >/dev/null 2>&1
                     sed -i 's/^.class.old./[class.a]\nweight = 7\n[class.b]\n[class.c]\n&/; s/weight = 2/weight = 5/' grid.toml
                     gridq up grid.toml --detach 2>/dev/null
                     gridq run --scratch --class a -- true
                     touch go; gridq wait 1 2>/dev/null
                     field 1 attempts
                     agent far shares | jq -c 'map_values(. + 0)')sh"),
            "1\n{\"a\":7,\"b\":1,\"c\":1,\"old\":5}\n");
}

TEST_F(Hosts, APeerWithAnotherNameKeyOrProtocolIsToldWhy) {
  run("lab ''; gridq invite ann --role client --out ann.access");
  using Call = live::Dialer::Call;
  EXPECT_EQ(refusal([](Call&) {}), "admitted");
  EXPECT_THAT(refusal([](Call& call) { call.own_name = "main"; }),
              HasSubstr(R"(has the key of "ann")"));
  EXPECT_THAT(refusal([](Call& call) { call.own_keys = live::KeyPair::generate(); }),
              HasSubstr("the key is unknown"));
  EXPECT_THAT(refusal([](Call& call) { call.version = 99; }),
              HasSubstr("ann speaks protocol version 99 and main speaks version 1"));
}

TEST_F(Hosts, AFailedJoinSaysWhichAddressesWereTried) {
  EXPECT_THAT(run(R"sh(lab ''; gridq invite ann --role client --out ann.access; gridq down
                       code on ann gridq join ann.access)sh"),
              ::testing::ContainsRegex("127.0.0.1:[0-9]+: nothing listens there"));
}

TEST_F(Hosts, AColleagueOvertakesThreeHundredFilesAndCancelsOnlyTheirOwn) {
  EXPECT_THAT(run(R"sh(lab $'[resource.r]\ncores = 2'; enter ann client; enter bob client
                       mkdir laptop; cd laptop
                       for i in {1..300}; do echo "text $i" >"$i.txt"; echo "$i.txt"; done >files
                       on ann gridq submit --each-line files --input {} --output {.}.up -- sh -c \
                         'mkdir "$0.first" || until test -e "$0"; do sleep 0.02; done
                          tr a-z A-Z <{} >{.}.up' "$PWD/go"
                       await on ann at_least 1 1 completed; await on ann at_least 2 1 running
                       on bob gridq run --deadline 1min --scratch -- echo urgent
                       on bob gridq submit --scratch -- sleep 600
                       on bob gridq cancel all
                       code on bob gridq cancel 1
                       code on bob gridq revoke ann
                       touch go; on ann gridq wait 2>&1
                       test ! -e 1.up; on ann gridq fetch 2>&1
                       cat 300.up; field 2-3 state; field 2-3 user)sh"),
              AllOf(HasSubstr("1\nurgent\n3\ngridq: job 1 is ann's"),
                    HasSubstr("only the broker's own user"), HasSubstr("300 completed\n"),
                    HasSubstr("Fetched 300 files.\nTEXT 300\ncompleted cancelled\nbob bob\n")));
}

}  // namespace
}  // namespace gridq::testing
