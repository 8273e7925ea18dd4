// The manager's promises, under crashes at every point of a move and under seeded mayhem.
#include <gmock/gmock.h>

#include "tests/services/service_grid.hpp"

namespace gridq::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::SizeIs;

/// Every millisecond of the two exchanges that make a move, and some instants of the warm-up.
std::vector<Duration> points_of_a_move() {
  std::vector<Duration> points{500_ms, 1500_ms};
  for (int millisecond = 0; millisecond <= 20; ++millisecond) {
    points.push_back(1_ms * millisecond);
    points.push_back(2_s + 1_ms * millisecond);
  }
  return points;
}

/// Two hot replicas on "a", of which one has just begun to move to "b". Returns its number.
std::uint32_t begin_move(ServiceGrid& grid) {
  grid.scripts["hot"] = {.takes = forever, .demand = 1.5};
  grid.apply({service("hot", 2)});
  grid.join("b");
  grid.run_for(10_s);
  grid.rescheduling.policy = "greedy";
  grid.apply({});
  grid.run_for(10_ms);
  return grid.services().rebalance({}).moves.at(0).number;
}

TEST(AMove, StopsTheOldRunOnlyAfterTheNewOneHasWarmedUp) {
  ServiceGrid grid{{"a"}};
  const std::uint32_t mover = begin_move(grid);
  grid.run_for(std::ranges::max(points_of_a_move()));
  const std::vector<Execution> runs = grid.runs("hot", mover);
  EXPECT_THAT(grid.places("hot", mover), ElementsAre("b"));
  EXPECT_GE(runs.at(0).ended, runs.at(1).started + 2_s);
}

TEST(AMove, SurvivesACrashOfTheBrokerAtEveryPoint) {
  for (const bool stalled : {false, true}) {
    for (const Duration point : points_of_a_move()) {
      SCOPED_TRACE(::testing::Message() << point.value() << (stalled ? " stalled" : ""));
      ServiceGrid grid{{"a"}};
      const std::uint32_t mover = begin_move(grid);
      const Time since = grid.now();
      grid.run_for(point);
      if (stalled) {
        grid.store().set_stalled(true);
        grid.run_for(3_s);
      }
      grid.crash("broker");
      grid.run_for(1_s);
      grid.restart("broker");
      grid.run_for(20_s);
      EXPECT_EQ(grid.fewest_since(since, "hot", mover), 1);
      EXPECT_EQ(grid.fewest_since(since, "hot", 3 - mover), 1);
      EXPECT_THAT(grid.places("hot"), ElementsAre("a", "b"));
    }
  }
}

TEST(AMove, SurvivesACrashOfEitherResourceAtEveryPoint) {
  for (const std::string victim : {"a", "b"}) {
    for (const Duration point : points_of_a_move()) {
      SCOPED_TRACE(::testing::Message() << victim << " at " << point.value());
      ServiceGrid grid{{"a"}};
      const std::uint32_t mover = begin_move(grid);
      const Time since = grid.now();
      grid.run_for(point);
      const bool could_be_ready = grid.runs("hot", mover).back().started + 2_s <= grid.now() &&
                                  grid.runs("hot", mover).size() == 2;
      grid.crash(victim);
      grid.run_for(45_s);
      EXPECT_THAT(grid.places("hot", mover), ElementsAre(victim == "a" ? "b" : "a"));
      if (victim == "b" && !could_be_ready) {
        EXPECT_EQ(grid.fewest_since(since, "hot", mover), 1);
      }
    }
  }
}

TEST(AResourceThatReturns, GetsNoReplicaWhileOneThatWasStoppedStillRuns) {
  for (int millisecond = 0; millisecond < 10; ++millisecond) {
    ServiceGrid grid{{"a"}};
    grid.apply({service("old", 1, 2)});
    grid.run_for(5_s);
    grid.cut("broker", "a");
    grid.services().adjust({"old", AdjustService::Action::remove});
    grid.run_for(1_s);
    grid.mend("broker", "a");
    grid.run_for(1_ms * millisecond);
    grid.apply({service("new", 1, 2)});
    grid.run_for(2_s);
    EXPECT_GE(grid.runs("new").at(0).started, grid.runs("old").at(0).ended) << millisecond;
  }
}

/// Changes services and breaks agents at random.
class Mayhem {
 public:
  explicit Mayhem(std::uint64_t seed) : random_(seed) {
    grid_.rescheduling.cooldown = 3_s;
    grid_.rescheduling.moves_per_hour = 1000;
  }

  void act() {
    const std::string name = names_.at(random_.below(names_.size()));
    const std::string resource = resources_.at(random_.below(resources_.size()));
    const double draw = random_.uniform();
    if (draw < 0.5) {
      grid_.scripts[name] = {.takes = random_.chance(0.2) ? 5_s : forever,
                             .demand = 1.5 * random_.uniform()};
      grid_.apply({spec_of(name)});
    } else if (draw < 0.55 && grid_.services().manager().services().contains(name)) {
      grid_.services().adjust({name, AdjustService::Action::remove});
    } else if (draw < 0.7) {
      grid_.broker().set_drained(resource, random_.chance(0.3));
    } else if (draw < 0.8) {
      grid_.crash(resource);
      grid_.run_for(Duration{random_.exponential(10)});
      grid_.restart(resource);
    } else if (draw < 0.9) {
      grid_.cut("broker", resource);
      grid_.run_for(Duration{random_.exponential(15)});
      grid_.mend("broker", resource);
    } else {
      grid_.crash("broker");
      grid_.restart("broker");
    }
    grid_.run_for(Duration{random_.exponential(random_.chance(0.3) ? 0.004 : 6)});
  }

  /// At each start, of all that then runs on its resource.
  void expect_rules_held() const {
    for (const Execution& run : grid_.executions()) {
      Needs sum{};
      std::map<std::string, int> count;
      for (const Execution& other : grid_.executions()) {
        if (other.resource == run.resource && other.started <= run.started &&
            run.started < other.ended) {
          sum.millicores += other.needs.millicores;
          sum.memory += other.needs.memory;
          ++count[grid_.replica_of(other).service];
        }
      }
      SCOPED_TRACE(::testing::Message() << run.resource << " at " << run.started.seconds());
      EXPECT_LE(sum.millicores, 2000);
      EXPECT_LE(sum.memory.value(), ServiceGrid::memory.value());
      EXPECT_LE(count["db"], 1);
      EXPECT_TRUE(count["db"] == 0 || count["web"] <= 1);
      EXPECT_TRUE(count["cache"] == 0 || count["batch"] == 0);
    }
  }

  void expect_one_run_each_once_calm() {
    for (const std::string& resource : resources_) {
      grid_.broker().set_drained(resource, false);
    }
    grid_.rescheduling.policy = "none";
    for (const std::string& name : names_) {
      grid_.scripts[name] = {.takes = forever};
      grid_.apply({service(name, 1, 0.1, limits_of(name))});
    }
    grid_.run_for(60_s);
    for (const std::string& name : names_) {
      EXPECT_THAT(grid_.places(name), SizeIs(1)) << name;
    }
  }

  std::ptrdiff_t moves() const {
    return std::ranges::count_if(grid_.executions(),
                                 [&](const Execution& run) { return grid_.replica_of(run).moved; });
  }

 private:
  static std::vector<ServiceLimit> limits_of(const std::string& name) {
    if (name == "db") {
      return {{"db", 1}, {"web", 1}};
    }
    return name == "cache" ? std::vector<ServiceLimit>{{"batch", 0}} : std::vector<ServiceLimit>{};
  }

  ServiceSpec spec_of(const std::string& name) {
    ServiceSpec spec = service(name, static_cast<std::uint32_t>(random_.below(5)),
                               random_.chance(0.7) ? 0.4 : 0.9, limits_of(name));
    spec.requirements.needs.memory = Bytes{name == "cache" ? 1'500'000'000U : 700'000'000U};
    return spec;
  }

  const std::vector<std::string> names_{"web", "db", "cache", "batch"};
  const std::vector<std::string> resources_{"a", "b", "c", "d"};
  Random random_;
  ServiceGrid grid_{resources_, "greedy"};
};

TEST(SeededMayhem, CapacityAndAffinityAlwaysHold) {
  std::ptrdiff_t moves = 0;
  for (std::uint64_t seed = 1; seed <= 15; ++seed) {
    SCOPED_TRACE(seed);
    Mayhem mayhem{seed};
    for (int step = 0; step < 50; ++step) {
      mayhem.act();
    }
    mayhem.expect_one_run_each_once_calm();
    mayhem.expect_rules_held();
    moves += mayhem.moves();
  }
  EXPECT_GT(moves, 15);
}

}  // namespace
}  // namespace gridq::testing
