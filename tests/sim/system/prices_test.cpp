// Learned prices, tables that start at zero, and their charts, through `gridq sim`.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cmath>

#include "base/random.hpp"
#include "tests/support/simulation.hpp"

namespace gridq::testing {
namespace {

struct JobKind {
  const char* name;
  /// What each job has in the job list, and how many cores that takes up.
  const char* cpus_gpus_tasks_input;
  double cores;
  const char* network = "";
};

/// Both programs are fastest on `rare`, but `short` gains far more from it.
struct Contested : Simulation, ::testing::WithParamInterface<JobKind> {
  void SetUp() override {
    write("lab.toml", std::string{R"(
broker.main = {}
resource.rare = { cores = 8, gpus = 4, speed = "100MIPS", tags = ["rare"] }
resource.plain = { cores = 32, gpus = 16, speed = "100MIPS" }
workload = [{ trace = "short.csv", trace_speed = "100MIPS", speedup = { rare = 8 } },
            { trace = "long.csv", trace_speed = "100MIPS", speedup = { rare = 1.2 } }]
)"} + GetParam().network);
    write_jobs("short", 400, 12);
    write_jobs("long", 1200, 60);
  }

  void write_jobs(const std::string& name, double seconds, double gap) {
    Random random{1, name};
    std::string jobs = "arrival,name,run_time,cpus,gpus,tasks,input\n";
    for (int time = 0; time < 40'000;) {
      jobs += fmt::format("{},{},{:.1f},{}\n", time, name, random.lognormal(seconds, 0.5),
                          GetParam().cpus_gpus_tasks_input);
      time += static_cast<int>(std::ceil(random.exponential(gap * GetParam().cores)));
    }
    write(name + ".csv", jobs);
  }
};

INSTANTIATE_TEST_SUITE_P(Prices, Contested,
                         ::testing::Values(JobKind{"plain", "1,0,1,0", 1},
                                           JobKind{"wide", "2,0,1,0", 2},
                                           JobKind{"gpu", "1,1,1,0", 2},
                                           JobKind{"array", "1,0,3,0", 3},
                                           JobKind{"routed", "1,0,1,1MB", 1, R"(router.hub = {}
link = [{ between = ["main", "hub"], bandwidth = "1Gbps" },
        { between = ["hub", "rare"], bandwidth = "10Mbps" },
        { between = ["hub", "plain"], bandwidth = "10Mbps" }])"}),
                         [](const auto& kind) { return kind.param.name; });

TEST_P(Contested, TheLearnedPriceKeepsAHostForTheProgramThatGainsMost) {
  const auto slowdown = [&](const std::string& flags) {
    return number(runs("lab.toml --policy smart " + flags), "/0/mean_slowdown");
  };
  EXPECT_LT(slowdown("--save-learned state"), 0.95 * slowdown("--set policy.congestion_price=0"));
  const Json state = Json::parse(read("state/main.json"));
  EXPECT_GT(number(state, "/tables/prices/rare"), 2 * number(state, "/tables/prices/plain"));
  EXPECT_NEAR(number(state, "/tables/run time of short/rare"), 50, 12);
}

struct FromZero : Simulation {
  const std::string paper = "'" + source_file("configs/paper.toml").string() +
                            "' --set network.packet=25kB --set sim.duration=10000s ";
};

TEST_F(FromZero, BothLearnersStartEvenAndThenPreferTheFasterResource) {
  const Json both = runs(paper + "--policy smart,q-lambda --set policy.prior=false");
  const Json frozen = runs(paper + "--set policy.prior=false --set policy.frozen=true").at(0);
  EXPECT_NEAR(number(frozen, "/resources/gr2/jobs") / number(frozen, "/jobs"), 0.5, 0.02);
  for (const Json& learner : both) {
    EXPECT_GT(number(learner, "/resources/gr2/jobs") / number(learner, "/jobs"), 0.6);
    EXPECT_LT(number(learner, "/classes/fast/mean_response"),
              0.93 * number(frozen, "/classes/fast/mean_response"));
  }
}

TEST_F(FromZero, TheReportDrawsALearnerBesideItsTwin) {
  for (const std::string policy : {"smart", "estimate/urgent"}) {
    sim(paper + "--set sim.duration=500s --out out --policy " + policy);
    const std::string page = read("out/report.html");
    for (const char* title : {"Price of each resource", "cost, learning off", "Learned run time"}) {
      EXPECT_EQ(page.find(title) != std::string::npos, policy == "smart") << title;
    }
  }
}

TEST_F(Simulation, ReservedCoresAreHeldBackOnlyWhileAClassIsAlone) {
  write("jobs.csv", "arrival,class,run_time\n0,a,1\n10,a,1\n10,b,1\n20,a,1\n30,a,1\n30,b,1\n");
  write("grid.toml", R"(
class = { a.reserve = 0.5, b.reserve = 0.5 }
broker.main = {}
resource.node = { speed = "100MIPS", scheduler = "reservation" }
workload = [{ trace = "jobs.csv", trace_speed = "100MIPS" }])");
  EXPECT_NEAR(number(runs("grid.toml --policy round-robin/static"), "/0/classes/b/mean_response"),
              2, 0.01);
}

}  // namespace
}  // namespace gridq::testing
