// Seeded storms of crashes and outages. A failure names the seed that replays it.
#include <gtest/gtest.h>

#include "tests/support/fake_grid.hpp"

namespace gridq::testing {
namespace {

const std::vector<std::string> agents{"broker", "r1", "r2", "r3", "a", "b", "c"};
const std::vector<std::vector<std::string>> links{
    {"broker", "r1"}, {"broker", "r2"}, {"r1", "r2"}, {"r1", "r3"},   {"r2", "r3"},
    {"r3", "a"},      {"r3", "b"},      {"r2", "b"},  {"broker", "c"}};

class Storm : public FakeGrid {
 public:
  Storm(std::uint64_t seed, const std::string& placement, const std::string& sharing, bool probe)
      : random_(seed) {
    settings.policy = {.placement = placement, .sharing = sharing};
    settings.lease = 4_s;
    settings.packet = Bytes{1000};
    probe_busy = probe;
    add_broker();
    for (const std::string& name : agents) {
      if (name.starts_with('r')) {
        add_router(name);
      } else if (name != "broker") {
        add_resource(name, {.cores = 2});
      }
    }
    for (const auto& link : links) {
      chain(link, Bandwidth{2e4}, Duration{0.1 * random_.uniform()});
    }
  }

  void rage() {
    for (int step = 0; step < 60; ++step) {
      if (random_.chance(0.3)) {
        submit_one();
      }
      strike();
      run_for(Duration{random_.exponential(random_.chance(0.5) ? 0.02 : 1)});
    }
  }

  void clear_up() {
    for (const std::string& name : agents) {
      restart(name);
    }
    for (const auto& link : links) {
      mend(link[0], link[1]);
    }
    run_for(600_s);
  }

  void expect_every_job_done() {
    for (const auto& [job, input] : inputs_) {
      ASSERT_TRUE(store().closed(job)) << "job " << static_cast<int>(job);
      if (state(job) == TaskState::completed) {
        EXPECT_TRUE(store().output(job) == input);
      } else {
        EXPECT_EQ(task(job).tries.mishaps, 5);
      }
    }
  }

  void expect_nothing_left() {
    EXPECT_EQ(executor("a").held() + executor("b").held() + executor("c").held(), 0);
    EXPECT_EQ(store().open_attempts(), 0);
    EXPECT_TRUE(quiet());
  }

 private:
  void submit_one() {
    const std::string input = noise(random_.below(8'000), random_.next());
    const Duration takes{random_.exponential(1)};
    inputs_[submit({.deadline = 5_s}, {.takes = takes, .input = input})] = input;
  }

  /// Mends twice as often as it breaks, so that work goes on.
  void strike() {
    const std::string& name = agents[random_.below(agents.size())];
    const auto& link = links[random_.below(links.size())];
    const bool breaks = random_.chance(1.0 / 3);
    if (random_.chance(0.5)) {
      breaks ? crash(name) : restart(name);
    } else {
      breaks ? cut(link[0], link[1]) : mend(link[0], link[1]);
    }
    if (breaks && random_.chance(0.6)) {
      run_for(Duration{random_.exponential(0.01)});
      restart(name);
      mend(link[0], link[1]);
    }
  }

  Random random_;
  std::map<JobId, std::string> inputs_;
};

void weather(const std::string& placement, const std::string& sharing, bool probe) {
  for (std::uint64_t seed = 1; seed <= 20 && !::testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Storm storm{seed, placement, sharing, probe};
    storm.rage();
    storm.clear_up();
    storm.expect_every_job_done();
    storm.expect_nothing_left();
  }
}

TEST(Faults, EveryJobGetsOneOutcomeAndItsOwnBytes) { weather("round-robin", "static", true); }

TEST(Faults, AlsoWhereOnlyAFailedLinkPromptsARenewal) { weather("round-robin", "none", false); }

TEST(Faults, AlsoUnderTheLearners) { weather("smart", "q-lambda", true); }

}  // namespace
}  // namespace gridq::testing
