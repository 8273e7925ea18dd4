// `gridq sim` against closed forms, queueing theory, the paper and a real log.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/support/simulation.hpp"

namespace gridq::testing {
namespace {

using ::testing::HasSubstr;

std::string example(const std::string& name) {
  return "'" + source_file("configs/" + name).string() + "'";
}

/// Jobs of two classes, given one by one, on a resource of 100 MIPS a core.
struct ClosedForm : Simulation {
  struct Job {
    double arrives = 0;
    double seconds = 0;
    int cpus = 1;
  };

  Json replay(const std::vector<Job>& as, const std::vector<Job>& bs,
              const std::string& arguments = {}) const {
    std::string config = R"(
      policy = { placement = "round-robin", sharing = "static" }
      link = [{ between = ["user", "cpu"] }]
      [broker.user]
      [resource.cpu]
      speed = "100MIPS"
    )";
    for (const auto& [name, jobs] : {std::pair{'a', as}, {'b', bs}}) {
      std::string log = "0 0 0 -1 -1\n";  // Skipped, but arrivals count from it.
      for (const Job& job : jobs) {
        log += fmt::format("1 {} 0 {} {}\n", job.arrives, job.seconds, job.cpus);
      }
      write(fmt::format("{}.swf", name), log);
      config += fmt::format(
          "[class.{0}]\n[[workload]]\nclass = '{0}'\ntrace = '{0}.swf'\ntrace_speed = '100MIPS'\n",
          name);
    }
    write("grid.toml", config);
    return runs("grid.toml " + arguments).at(0);
  }

  static void expect_responses(const Json& run, double a, double b, double within = 1e-6) {
    EXPECT_NEAR(number(run, "/classes/a/mean_response"), a, within);
    EXPECT_NEAR(number(run, "/classes/b/mean_response"), b, within);
  }
};

TEST_F(ClosedForm, OneJobTakesItsWorkOverTheSpeed) {
  const Json run = replay({{10, 10}}, {}, "--set resource.cpu.speed=250MIPS");
  expect_responses(run, 4, 0);
  EXPECT_NEAR(number(run, "/resources/cpu/work"), 1e9, 1);
  EXPECT_NEAR(number(run, "/resources/cpu/utilization"), 4.0 / 14, 1e-6);
}

TEST_F(ClosedForm, DataTakesItsSizeOverTheBandwidthAndTheLatencyEachWay) {
  const std::string path =
      "--set link.1.bandwidth=1MB/s --set link.1.latency=50ms "
      "--set workload.1.input=2MB --set workload.1.output=1MB";
  expect_responses(replay({{1, 10}}, {}, path), 2.05 + 10 + 1.05, 0, 0.001);
  // Each of 3,000 packets has a header of 88 bytes.
  expect_responses(replay({{1, 10}}, {}, path + " --set network.packet=1kB"), 13.1 + 0.264, 0,
                   0.002);
}

TEST_F(ClosedForm, AClassQueuesUnderStaticAndSharesUnderNone) {
  expect_responses(replay({{0, 10}, {0, 10}}, {}), 15, 0);
  expect_responses(replay({{0, 10}, {0, 10}}, {}, "--policy round-robin/none"), 20, 0);
}

TEST_F(ClosedForm, WeightsDivideACore) {
  expect_responses(replay({{0, 3}}, {{0, 3}}, "--set class.a.weight=3"), 4, 6);
}

TEST_F(ClosedForm, AJobOfSeveralCpusIsThatManyThreads) {
  const std::string cores = "--set resource.cpu.cores=4";
  const Json alone = replay({{0, 10, 4}}, {}, cores);
  expect_responses(alone, 10, 0);
  EXPECT_NEAR(number(alone, "/resources/cpu/work"), 4e9, 1);
  expect_responses(replay({{0, 10, 3}, {0, 10, 2}}, {}, cores), 15, 0);
  // The single thread has its core for 10 s, in which the four do 7.5 s of their work.
  expect_responses(replay({{0, 10, 4}}, {{0, 10, 1}}, cores), 12.5, 10);
  expect_responses(replay({{0, 10, 4}}, {{0, 10, 1}}, cores + " --policy round-robin/none"), 12.5,
                   12.5);
}

TEST_F(ClosedForm, AReservationHoldsUnderAGreedyNeighbourAndLendsItNothing) {
  const std::string reserved =
      "--set resource.cpu.scheduler=reservation --set class.a.reserve=0.75 "
      "--set class.b.weight=1000";
  const std::vector<Job> greedy(9, {0, 5});
  expect_responses(replay({{7, 3}}, {}, reserved), 4, 0);
  expect_responses(replay({{7, 3}}, greedy, reserved), 4, 100);
  // On four cores each of the neighbour's four threads has a quarter of a core.
  expect_responses(replay({{7, 3, 4}}, {8, {0, 5}}, reserved + " --set resource.cpu.cores=4"), 4,
                   30);
}

TEST_F(ClosedForm, EventsChangeARunningJob) {
  const auto under = [&](const std::string& event) {
    return replay({{0, 10}}, {}, "--set \"event=[{at='4s', until='8s', " + event + "}]\"");
  };
  expect_responses(under("resource='cpu', speed='50MIPS'"), 12, 0);
  expect_responses(under("resource='cpu', down=true"), 18, 0);
  expect_responses(under("broker='user', down=true"), 10, 0);
  expect_responses(under("link=['user', 'cpu'], down=true"), 10, 0);
}

TEST_F(ClosedForm, EveryJobHasOneOutcomeAndAnyButATimelyOneIsAMiss) {
  const Json run = replay({{0, 1}, {10, 3}, {20, 9}, {30, 1, 2}, {40, 1}}, {},
                          "--set class.a.deadline=2s --set class.a.expire=5s "
                          "--set \"event=[{at='40s', resource='cpu', fail=1}]\"");
  EXPECT_EQ(run["jobs"], 5);
  EXPECT_EQ(run["completed"], 2);
  EXPECT_EQ(run["expired"], 1);
  EXPECT_EQ(run["rejected"], 1);
  EXPECT_EQ(run["failed"], 1);
  EXPECT_EQ(run["miss_rate"], 0.8);
  EXPECT_NEAR(number(run, "/resources/cpu/work"), (1 + 3 + 5 + 1) * 1e8, 100);
}

TEST_F(ClosedForm, EmptyAndWhollyRejectedWorkloadsEnd) {
  EXPECT_EQ(replay({}, {})["miss_rate"], 0);
  EXPECT_EQ(replay({{0, 1, 2}}, {{5, 1, 8}})["rejected"], 2);
}

using Scenario = Simulation;

TEST_F(Scenario, TheQueueMatchesTheoryForBothDisciplines) {
  const Json both = runs(example("queue.toml") + " --policy round-robin/none,round-robin/static");
  EXPECT_NEAR(number(both, "/0/classes/all/mean_response"), 3.333, 0.04 * 3.333);
  EXPECT_NEAR(number(both, "/1/classes/all/mean_response"), 2.167, 0.04 * 2.167);
  EXPECT_NEAR(number(both, "/1/resources/cpu/utilization"), 0.7, 0.01);
}

TEST_F(Scenario, OnAFifthOfThePapersRunBothLearnersBeatThePublishedFigures) {
  const Json all = runs(example("paper.toml") +
                        " --set sim.duration=5000s --policy round-robin/none,smart,q-lambda");
  for (const Json& learner : {all[1], all[2]}) {
    EXPECT_EQ(learner["completed"], all[0]["jobs"]);
    for (const auto& [name, published, most] :
         {std::tuple{"fast", 2.02, 0.7}, {"bulk", 4.42, 0.85}}) {
      const std::string response = fmt::format("/classes/{}/mean_response", name);
      EXPECT_LT(number(learner, response), published);
      EXPECT_LE(number(learner, response) / number(all[0], response), most) << name;
    }
    EXPECT_GT(number(learner, "/resources/gr2/jobs"), number(learner, "/resources/gr1/jobs"));
  }
}

TEST_F(Scenario, TheNasaLogRunsWholeAndItsWorkIsDone) {
  const auto config = shared_file("scenarios/nasa.toml");
  const auto log = shared_file("data/traces/NASA-iPSC-1993-3.1-cln.swf.gz");
  if (!config || !log) {
    GTEST_SKIP() << "../shared with the NASA Ames log is absent";
  }
  const Json found = findings("'" + config->string() + "'");
  EXPECT_EQ(found["skipped_records"], 173);
  EXPECT_EQ(number(found, "/runs/0/jobs"), 18'066);
  EXPECT_EQ(number(found, "/runs/0/completed"), 18'066);

  const double cpu_seconds =
      std::stod(run("zcat '" + log->string() +
                    R"(' | awk '!/^;/ && $4 > 0 { sum += $4 * $5 } END { printf "%.0f", sum }')")
                    .out);
  double work = 0;
  for (const Json& resource : found["runs"][0]["resources"]) {
    work += number(resource, "/work");
  }
  EXPECT_NEAR(work / (cpu_seconds * 100e6), 1, 1e-9);
}

TEST_F(Scenario, TheSameSeedPrintsTheSameBytes) {
  const std::string command = "gridq sim --json --policy smart,q-lambda,random " +
                              example("fault.toml") + " --set sim.duration=300s";
  const std::string first = run(command + " --seeds 2 --parallel 1").out;
  EXPECT_EQ(run(command + " --seeds 2 --parallel 2 --out results").out, first);
  EXPECT_EQ(read("results/summary.json"), first);

  const Json all = Json::parse(first)["runs"];
  EXPECT_EQ(Json::parse(run(command + " --seed 2").out)["runs"][0], all[1]);
  EXPECT_NE(all[0]["classes"], all[1]["classes"]);
  EXPECT_EQ(all[0]["jobs"], all[4]["jobs"]);  // Every policy meets the same jobs.
}

TEST_F(Scenario, TheTableHasARowForEachPolicy) {
  const Finished finished =
      sim(example("queue.toml") + " --set sim.duration=100s --policy random,smart");
  EXPECT_THAT(finished.out, ::testing::AllOf(HasSubstr("\nrandom/static "),
                                             HasSubstr("\nsmart/smart "), HasSubstr("all (s)")));
}

}  // namespace
}  // namespace gridq::testing
