#include <fmt/format.h>
#include <gmock/gmock.h>

#include "agents/config/grid_config.hpp"
#include "tests/support/input_errors.hpp"

namespace gridq {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;

GridConfig parse(const std::string& text, const std::vector<std::string>& overrides = {}) {
  return parse_config(text, "lab/grid.toml", overrides, {{"smart", "random"}, {"smart", "none"}});
}

std::string refusal(const std::string& text, const std::vector<std::string>& overrides = {}) {
  return testing::refusal_of([&] { parse(text, overrides); });
}

const std::string two_lines = "[broker.main]\n[resource.gr1]\n";

TEST(Config, SlurmKeysNeedTheExecutorAndLeaveGridqItsOwnOptions) {
  const std::string slurm = two_lines + "executor = 'slurm'\n";
  EXPECT_EQ(parse(slurm + "slurm_folder = 'tasks'").agents[1].slurm.folder,
            std::filesystem::absolute("lab/tasks"));
  EXPECT_THAT(refusal(two_lines + "slurm_partition = 'a'"), HasSubstr(R"(executor = "slurm")"));
  EXPECT_THAT(refusal(slurm + "image = 'a'"), HasSubstr("runs no containers"));
  EXPECT_THAT(refusal(slurm + "slurm_options = ['--array=1-4']"), HasSubstr("with --array"));
  EXPECT_THAT(refusal(slurm + "slurm_options = ['-A', 'lab']"), HasSubstr("--account=lab"));
  EXPECT_THAT(refusal(slurm + "slurm_options = ['--qos low']"), HasSubstr("--account=lab"));
}

TEST(Config, WithNoLinksBrokersReachResourcesDirectly) {
  const GridConfig config = parse("[broker.a]\n[broker.b]\n[resource.c]\n");
  ASSERT_EQ(config.links.size(), 2);
  EXPECT_THAT(config.links[0].ends, ElementsAre(0, 2));
  EXPECT_THAT(config.links[1].ends, ElementsAre(1, 2));
  EXPECT_EQ(config.links[0].bandwidth, unlimited);
  EXPECT_EQ(config.lease, Duration{30});
}

TEST(Config, MembersOfACountedAgentGetNamesPortsAndLinks) {
  const GridConfig config = parse(R"(
    link = [{ between = ["main", "node"], bandwidth = "8Mbps" }]
    [broker.main]
    [resource.node]
    count = 3
    address = "head.lab:7400"
    listen = "0.0.0.0:9400")");
  const AgentConfig& last = config.agent_named("node-3");
  EXPECT_EQ(last.address->text(), "head.lab:7402");
  EXPECT_EQ(last.listen->text(), "0.0.0.0:9402");
  ASSERT_EQ(config.links.size(), 3);
  EXPECT_EQ(config.links[2].bandwidth, Bandwidth{1e6});
}

TEST(Config, AnAgentOverridesThePolicyKeyByKey) {
  const GridConfig config =
      parse("[policy]\nsharing = 'none'\nalpha = 0.5\n" + two_lines + "alpha = 0.25\n");
  EXPECT_EQ(config.agent_named("main").policy.learner.alpha, 0.5);
  EXPECT_EQ(config.agent_named("gr1").policy.learner.alpha, 0.25);
  EXPECT_EQ(config.agent_named("gr1").policy.sharing, "none");
}

TEST(Config, ClassesWithoutAReserveSplitWhatIsLeft) {
  const GridConfig config = parse(two_lines + "[class.z]\nreserve = 0.5\n[class.y]\n[class.x]\n");
  EXPECT_EQ(config.classes.named("z"), ClassId{0});
  EXPECT_EQ(config.classes[ClassId{2}].reserve, 0.25);
}

TEST(Config, AWorkloadTakesItsClassesTermsAndPathsAreRelativeToTheFile) {
  const GridConfig config = parse(two_lines + R"(
    [class.fast]
    deadline = "4s"
    expire = "1min"
    [[workload]]
    class = "fast"
    expire = "2min"
    trace = "log.swf"
    trace_speed = "100MIPS")");
  const WorkloadConfig& workload = config.workloads.at(0);
  EXPECT_EQ(workload.terms.deadline, Duration{4});
  EXPECT_EQ(workload.terms.expire, Duration{120});
  EXPECT_EQ(std::get<TraceJobs>(workload.jobs).file, "lab/log.swf");
}

TEST(Config, SetReachesNamedAndListedTables) {
  const GridConfig config =
      parse(two_lines + "[[workload]]\nname = 'web'\nrate = '1/s'\nwork = '1MI'\n",
            {"resource.gr1.speed=100MIPS", "resource.gr1.cores=4", "workload.web.rate=2/s",
             "workload.1.work={mean='3MI',cv=1}", "network.lease=5s"});
  EXPECT_EQ(config.agent_named("gr1").speed, Speed{1e8});
  EXPECT_EQ(config.agent_named("gr1").cores, 4);
  const auto& jobs = std::get<SyntheticJobs>(config.workloads.at(0).jobs);
  EXPECT_EQ(jobs.rate, Frequency{2});
  EXPECT_EQ(jobs.work.mean, Work{3e6});
  EXPECT_EQ(config.lease, Duration{5});
}

TEST(Config, AMistakeInSetBlamesTheFlag) {
  EXPECT_THAT(refusal(two_lines, {"resource.gr2.cores=4"}),
              AllOf(StartsWith("--set"), HasSubstr(R"(did you mean "gr1")")));
  EXPECT_THAT(refusal(two_lines, {"resource.gr1.speed=100"}),
              AllOf(StartsWith("--set"), HasSubstr("no unit")));
  EXPECT_THAT(refusal(two_lines, {"cores"}), HasSubstr("KEY=VALUE"));
}

TEST(Config, IsReadAsWindowsSavesIt) {
  EXPECT_EQ(parse("\xEF\xBB\xBF[broker.a]\r\n[resource.b]\r\ncores = 2\r\n").agents.at(1).cores, 2);
}

TEST(Config, EachMistakeNamesItsLineAndARemedy) {
  struct Mistake {
    std::string text;
    int line;
    std::string remedy;
  };
  const std::vector<Mistake> mistakes{
      {"speed = 250MIPS", 3, "straight quotes"},
      {"speed = '0MIPS'", 3, "more than zero"},
      {"speed = '1e-300f'", 3, "too small"},
      {"cores = 0", 3, "whole number from 1"},
      {"cores = '4'", 3, "without quotes"},
      {"tags = 'gpu'", 3, "list of texts"},
      {"scheduler = 'rcsp'", 3, "reservation"},
      {"placement = 'randon'", 3, R"(did you mean "random")"},
      {"address = 'head.lab'", 3, "HOST:PORT"},
      {"count = 9\naddress = 'h:65530'", 4, "start from a lower one"},
      {"[router.gr1]", 2, "rename one of them"},
      {"[router.'a/b']", 3, "letters, digits"},
      {"[link]", 3, "[[link]]"},
      {fmt::format("[{}]", fmt::join(std::vector(300'000, 'a'), ".")), 3, "64 parts"},
      {"count = 100000\n[broker.more]\ncount = 30", 4, "2000000 links"},
      {"[[link]]\nbetween = ['main']", 4, "two agents"},
      {"[[link]]\nbetween = ['main', 'main']", 4, "two different ones"},
      {"[class.a]\nreserve = 0.7\n[class.b]\nreserve = 0.7", 6, "keep their sum to 1"},
      {"[[workload]]\nrate = '1/s'", 3, "add a line like work ="},
      {"[[workload]]\ntrace = 'a.swf'\nrate = '1/s'", 5, "remove this"},
      {"[[workload]]\nfrom = '2s'\nuntil = '1s'", 5, "later than `from`"},
      {"[[event]]\nat = '1s'\nresource = 'gr1'", 3, "exactly one of speed"},
      {"[[event]]\nat = '1s'\nbroker = 'main'\nfail = 0.5", 6, "applies to a resource"},
      {"[[event]]\nat = '1s'\nrouter = 'gr1'\ndown = true", 5, "unknown router"},
  };
  for (const auto& [text, line, remedy] : mistakes) {
    EXPECT_THAT(
        refusal(two_lines + text),
        AllOf(StartsWith("lab/grid.toml:" + std::to_string(line) + ':'), HasSubstr(remedy)));
  }
  EXPECT_THAT(refusal(""), HasSubstr("[broker.main]"));
  EXPECT_THAT(refusal("version = 2\nnew_key = 1"), HasSubstr("upgrade"));
}

}  // namespace
}  // namespace gridq
