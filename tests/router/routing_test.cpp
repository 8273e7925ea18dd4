// Paths through routers, the rewards that travel them, and who may speak on them.
#include <gmock/gmock.h>

#include "agents/sharing/fixed.hpp"
#include "messages/codec.hpp"
#include "tests/support/fake/fake_grid.hpp"

namespace gridq::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::Pair;
using enum TaskState;

Path path_of(const std::vector<std::string>& names) {
  Path path(names.size());
  std::ranges::transform(names, path.begin(), agent_id);
  return path;
}

/// From the broker, a short way by `near` and a long way by `far1` and `far2` lead to resource `a`.
struct TwoWays : ::testing::Test, FakeGrid {
  void SetUp() override {
    add_broker();
    for (const char* name : {"edge", "near", "far1", "far2"}) {
      add_router(name);
    }
    add_resource("a");
    chain({"broker", "edge", "far1", "far2", "a"});
    chain({"edge", "near", "a"});
  }

  const Path& path() { return broker().path_to(agent_id("a")); }
};

TEST_F(TwoWays, AJobAndItsOutputTakeTheWayOfFewestHops) {
  const JobId job = submit({}, {.input = noise(50'000)});
  run_for(2_s);
  EXPECT_EQ(store().output(job), noise(50'000));
  EXPECT_EQ(line("near", "a").payload_sent, Bytes{50'000});
  EXPECT_EQ(line("near", "edge").payload_sent, Bytes{50'000});
  EXPECT_EQ(line("edge", "far1").payload_sent, Bytes{});
}

TEST_F(TwoWays, ARouterThatFailsUnderAnInputIsGoneAroundAndTakenBackLater) {
  const JobId job = submit({}, {.input = noise(500'000)});
  run_for(250_ms);
  crash("near");
  run_for(3_s);
  EXPECT_EQ(path(), path_of({"broker", "edge", "far1", "far2", "a"}));
  EXPECT_TRUE(store().output(job) == noise(500'000));
  EXPECT_EQ(task(job).tries.dispatches, 1);

  restart("near");
  run_for(1_s);
  EXPECT_EQ(path(), path_of({"broker", "edge", "near", "a"}));
}

TEST_F(TwoWays, AnOutputFollowsTheBrokerOntoANewPath) {
  const JobId job = submit({}, {.input = noise(500'000)});
  run_for(1750_ms);
  ASSERT_GT(line("a", "near").payload_sent, Bytes{});
  cut("edge", "near");
  run_for(1_s);
  EXPECT_TRUE(store().output(job) == noise(500'000));
  EXPECT_EQ(executions(job).size(), 1);
}

TEST_F(TwoWays, AnAttemptThatArrivesLateByTheOldPathIsNotTaken) {
  line("near", "a").latency = 4_s;
  const JobId job = submit({}, {.input = noise(100'000)});
  run_for(20_ms);
  cut("edge", "near");
  run_for(3_s);
  EXPECT_EQ(state(job), completed);
  run_for(2_s);
  ASSERT_EQ(line("near", "a").count<Dispatch>(), 1);
  EXPECT_EQ(executor("a").held(), 0);
}

TEST_F(TwoWays, ChunksLeftWaitingForALostPathGoWithTheirJob) {
  const JobId job = submit({}, {.input = noise(500'000)});
  run_for(100_ms);
  crash("a");
  run_for(100_ms);
  broker().cancel(job, all_tasks);
  const Bytes sent = line("broker", "edge").payload_sent;
  run_for(1_s);
  EXPECT_EQ(line("broker", "edge").payload_sent, sent);
}

TEST_F(TwoWays, FloodingEndsThoughTheRoutersFormALoop) {
  chain({"near", "far1"});
  run_for(30_s);
  EXPECT_TRUE(quiet());
}

TEST_F(TwoWays, AResourceCarriesNoTrafficForOthers) {
  add_resource("b");
  chain({"far2", "b"});
  cut("edge", "far1");
  run_for(1_s);
  EXPECT_TRUE(broker().path_to(agent_id("b")).empty());
}

/// For each agent, the rewards that the policies of its links and cores were given.
using Rewards = std::map<std::string, std::vector<bool>>;

class Listener final : public Sharing {
 public:
  Listener(const SharingContext& context, Rewards& rewards)
      : shares_(configured_shares(context)), heard_(rewards[context.settings.name]) {}

  Order order() const override { return Order::arrival; }
  void apportion(const Load& /*load*/, Shares& shares) override { shares = shares_; }
  void on_reward(Ticket /*ticket*/, bool met, bool /*present*/) override { heard_.push_back(met); }

 private:
  Shares shares_;
  std::vector<bool>& heard_;
};

struct Reward : ::testing::Test, FakeGrid {
  void SetUp() override {
    policies.sharings.entries.push_back({"listener", [this](const SharingContext& context) {
                                           return std::make_unique<Listener>(context, rewards);
                                         }});
    settings.policy.sharing = "listener";
    add_broker();
    for (const char* name : {"r1", "r2", "aside"}) {
      add_router(name);
    }
    add_resource("a");
    chain({"broker", "r1", "r2", "a"});
    chain({"r1", "aside"});
  }

  /// Once to each link on the path in each direction, and to the resource's cores.
  void expect_paid(bool met) const {
    EXPECT_THAT(rewards,
                ElementsAre(Pair("a", ElementsAre(met, met)), Pair("aside", ElementsAre()),
                            Pair("broker", ElementsAre(met)), Pair("r1", ElementsAre(met, met)),
                            Pair("r2", ElementsAre(met, met))));
  }

  Rewards rewards;
};

TEST_F(Reward, ASuccessInTimeReachesEveryAgentOnThePathAndNoOther) {
  submit({.deadline = 5_s});
  run_for(10_s);
  expect_paid(true);
}

TEST_F(Reward, AFailureIsAMissHoweverFast) {
  submit({.deadline = 5_s}, {.takes = 1_ms, .endings = {exit_code(1)}});
  run_for(10_s);
  expect_paid(false);
}

TEST_F(Reward, AMissIsPaidAtTheDeadlineAndNotAgainAtTheResult) {
  const JobId job = submit({.deadline = 5_s}, {.takes = 20_s});
  run_for(5100_ms);
  expect_paid(false);
  run_for(20_s);
  EXPECT_EQ(state(job), completed);
  expect_paid(false);
}

/// Resource `a` runs a job, and resource `liar` hangs on the same router.
struct Impostor : ::testing::Test, FakeGrid {
  void SetUp() override {
    add_broker();
    add_router("hub");
    add_resource("a");
    add_resource("liar");
    chain({"broker", "hub", "a"});
    chain({"hub", "liar"});
    job = submit({}, {.takes = 10_s});
    run_for(1_s);
    ticket = ticket_of({agent_id("broker"), store().opening(), {job, 0}, 1});
  }

  void says(const std::string& speaker, const std::vector<std::string>& path, std::uint8_t hop,
            Message message) {
    inject(speaker, "hub", {path_of(path), hop, Control{encode(Batch{{std::move(message)}})}});
    run_for(1_s);
  }

  JobId job{};
  Ticket ticket{};
};

TEST_F(Impostor, OnlyTheResourceThatHasAnAttemptCanEndIt) {
  const Result result{.ticket = ticket, .ending = exit_code(9)};
  says("liar", {"liar", "hub", "broker"}, 1, result);
  says("liar", {"a", "hub", "broker"}, 1, result);
  says("liar", {"a", "liar", "hub", "broker"}, 2, result);
  EXPECT_EQ(state(job), running);
  EXPECT_EQ(agent("hub").refused_frames(), 2);

  says("a", {"a", "hub", "broker"}, 1, result);
  EXPECT_EQ(state(job), failed);
}

TEST_F(Impostor, OnlyTheBrokerThatSentAnAttemptCanReleaseIt) {
  says("liar", {"liar", "hub", "a"}, 1, Release{ticket});
  says("liar", {"broker", "hub", "a"}, 1, Release{ticket});
  run_for(10_s);
  EXPECT_EQ(state(job), completed);
  EXPECT_EQ(executions(job).size(), 1);
}

TEST_F(Impostor, AnAdvertIsOnlyForItsSenderInItsOwnRoleAndToANeighbour) {
  const Advert as_another{"a", Role::resource, 99, 1, {}, {.cores = 64}};
  says("liar", {"liar", "hub"}, 1, as_another);
  says("liar", {"liar", "hub"}, 1, Advert{"liar", Role::router, 99, 1});
  says("liar", {"liar", "hub", "broker"}, 1, as_another);
  EXPECT_EQ(agent("hub").refused_frames(), 2);
  EXPECT_EQ(broker().refused_frames(), 1);
  EXPECT_EQ(broker().roster().resources().front().capacity.cores, 1);
  EXPECT_EQ(broker().roster().resources().back().capacity.cores, 1);
}

TEST_F(Impostor, PacketsWithImpossiblePathsOrBodiesAreDropped) {
  says("liar", {}, 0, Renew{});
  says("liar", {"liar", "hub"}, 0, Renew{});
  says("liar", {"liar", "hub"}, 200, Renew{});
  inject("liar", "hub", {path_of({"liar", "hub"}), 1, Control{"no batch"}});
  says("liar", {"liar", "hub", "nobody"}, 1, Renew{});
  run_for(10_s);
  EXPECT_EQ(agent("hub").refused_frames(), 4);
  EXPECT_EQ(state(job), completed);
}

}  // namespace
}  // namespace gridq::testing
