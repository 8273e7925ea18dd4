// `gridq batch plan` and `gridq batch study`, as their users run them.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <climits>
#include <sstream>

#include "base/random.hpp"
#include "tests/support/live_grid.hpp"

namespace gridq::testing {
namespace {

using ::testing::HasSubstr;

class BatchPlan : public LiveGrid {
 protected:
  BatchPlan() { std::filesystem::copy(source_file("configs/batch"), box.path()); }

  /// The plan's makespan, which the cbc program must find in its LP file too.
  double agreed_makespan(const std::string& arguments) const {
    std::istringstream said{run("gridq batch plan --gap 0 --time-limit 5min --out o " + arguments +
                                R"sh( --json | jq .makespan
                                cbc o/plan.lp solve | sed -n 's/^Objective value://p')sh")};
    double ours = 0;
    double theirs = -1;
    said >> ours >> theirs;
    EXPECT_NEAR(ours, theirs, 1e-4) << arguments;
    return ours;
  }
};

TEST_F(BatchPlan, TheExamplesGiveTheirOptimaInTheCbcProgramToo) {
  EXPECT_NEAR(agreed_makespan("tasks.csv --nodes nodes.csv"), (410 + 330 + 140) / 0.85, 1e-9);
  EXPECT_EQ(agreed_makespan("learning.pnml"), 120 + 720 + 60);
  EXPECT_EQ(agreed_makespan("learning.cpn --tasks learning-tasks.csv --nodes big=2"),
            (30 + 600 + 240) / 2.0);
  EXPECT_NEAR(agreed_makespan("chains.csv --speeds 1,2"), 0.35, 1e-9);
}

/// Three processes of two steps, each of which takes one of two resources: a job shop.
struct Shop {
  struct Step {
    std::size_t resource;
    int time;
  };
  std::array<std::array<Step, 2>, 3> steps{};

  std::string pnml() const {
    const auto place = [](const std::string& id, int tokens) {
      return fmt::format(
          R"(<place id="{}"><initialMarking><text>{}</text></initialMarking></place>)", id, tokens);
    };
    std::string net = "<pnml><net>" + place("r0", 1) + place("r1", 1);
    for (std::size_t process = 0; process < steps.size(); ++process) {
      net += place(fmt::format("p{}0", process), 1);
      for (std::size_t index = 0; index < 2; ++index) {
        net += place(fmt::format("p{}{}", process, index + 1), 0);
        net += fmt::format(R"(<transition id="t{0}{1}"><time>{4}</time></transition>
            <arc source="p{0}{1}" target="t{0}{1}"/><arc source="t{0}{1}" target="p{0}{2}"/>
            <arc source="r{3}" target="t{0}{1}"/><arc source="t{0}{1}" target="r{3}"/>)",
                           process, index, index + 1, steps[process][index].resource,
                           steps[process][index].time);
      }
    }
    return net + "</net></pnml>";
  }

  /// Over every order in which the transitions can fire.
  int shortest() const {
    std::array<std::size_t, 6> order{0, 0, 1, 1, 2, 2};
    int best = INT_MAX;
    do {
      std::array<std::size_t, 3> done{};
      std::array<int, 3> ready{};
      std::array<int, 2> free{};
      for (const std::size_t process : order) {
        const auto [resource, time] = steps[process][done[process]++];
        ready[process] = free[resource] = std::max(ready[process], free[resource]) + time;
      }
      best = std::min(best, std::max(free[0], free[1]));
    } while (std::next_permutation(order.begin(), order.end()));
    return best;
  }
};

TEST_F(BatchPlan, OnSmallNetsBothEqualBruteForce) {
  Random random{1};
  for (int round = 0; round < 8; ++round) {
    Shop shop;
    for (auto& process : shop.steps) {
      for (Shop::Step& step : process) {
        step = {random.below(2), static_cast<int>(1 + random.below(30))};
      }
    }
    box.write("shop.pnml", shop.pnml());
    EXPECT_EQ(agreed_makespan("shop.pnml --method mip"), shop.shortest());
  }
}

TEST_F(BatchPlan, ManifestsArePinnedAndOrderedAndUsersTextStaysText) {
  box.write("My Batch.csv",
            "chain,name,time:n1,time:n2,command\n"
            "x,\"End\n</script>: 😀\",1,,\"echo \"\"$(id) $$ $A\"\" \\ud83d\"\n"
            "x,Bounds,,2,true\n");
  EXPECT_EQ(agreed_makespan("'My Batch.csv' --image lab/tools"), 3);
  EXPECT_EQ(
      run(R"sh(yq -r '.metadata.name, (.spec.template.spec | .nodeSelector[], .initContainers[0].command[-1],
                            .containers[0].image, .containers[0].command[2])' o/jobs.yaml
                     yq -r 'select(.metadata.name | test("-1-")).metadata.annotations["gridq/task"]' o/jobs.yaml
                     yq -r .kind o/access.yaml | xargs
                     grep -c '</script>: ' o/plan.html || true)sh"),
      "my-batch-1-x-end-script\nn1\nnull\nlab/tools\necho \"$$(id) $$$ $A\" \\ud83d\n"
      "my-batch-2-x-bounds\nn2\njob/my-batch-1-x-end-script\nlab/tools\ntrue\n"
      "x/End\n</script>: 😀\nServiceAccount Role RoleBinding\n0\n");
}

TEST_F(BatchPlan, AKubernetesJobWaitsForAnyEndButNeedsOnlyItsChainToSucceed) {
  box.write("t.csv", "chain,name,time\nx,a,5\nx,b,5\ny,c,1\n");
  EXPECT_EQ(run(R"sh(gridq batch plan t.csv --nodes n --method greedy --out o >/dev/null 2>&1
                     yq -r '[.spec.template.spec.initContainers[]?.command | .[2], .[4]] | join(" ")' o/jobs.yaml)sh"),
            "\n--for=jsonpath={.status.conditions[0].status}=True job/t-1-x-a "
            "--for=condition=complete job/t-1-x-a\n"
            "--for=jsonpath={.status.conditions[0].status}=True job/t-2-x-b\n");
}

TEST_F(BatchPlan, EachMethodShowsItsGapAndRandomGoesByItsSeed) {
  EXPECT_THAT(
      run(R"sh(printf 'name,time\na,3\nb,3\nc,2\nd,2\ne,2\n' | gridq batch plan - --nodes p,q --method greedy)sh"),
      HasSubstr("greedy ends after 7.00s. No plan ends before 6.00s: a gap of 14.29%."));
  EXPECT_EQ(run(R"sh(for seed in 1 1 2; do
                       gridq batch plan tasks.csv --speeds 1,2 --method random --seed $seed | cksum
                     done | uniq | wc -l)sh"),
            "2\n");
}

TEST_F(BatchPlan, BadRequestsSayWhatWouldBeRight) {
  for (const auto& [arguments, error] : std::vector<std::pair<std::string, std::string>>{
           {"plan tasks.csv", "no grid runs here, so name the nodes"},
           {"plan tasks.csv --nodes a,a", "--nodes: each node needs a name of its own"},
           {"plan tasks.csv --speeds 1,0", "--speeds: \"0\" is not a speed"},
           {"plan tasks.csv --speeds 1 --method gredy", "did you mean \"greedy\"?"},
           {"plan tasks.csv --speeds 1 --out tasks.csv", "--out: cannot make the folder"},
           {"plan learning.pnml --nodes gpus=2", "did you mean \"gpu\"?"},
           {"plan learning.pnml --tasks tasks.csv", "tasks.csv:2: the net has no task"},
           {"run tasks.csv", "tasks.csv:2: task \"lasso-1000\" has no command"},
           {"pln", "did you mean \"plan\"?"}}) {
    const Finished finished = box.run("gridq batch " + arguments);
    EXPECT_EQ(finished.exit_code, 2) << arguments;
    EXPECT_THAT(finished.err, HasSubstr(error));
  }
}

TEST_F(BatchPlan, PublicNetsAreReadAndRefusedAtTheirFault) {
  for (const auto& [name, fault] :
       {std::pair{"woped_LoanApplication.pnml", "transition \"clone\" forks"},
        {"mcc_Angiogenesis-PT-01.pnml", "transition \"k48\" forks"},
        {"cpntools_protocol.cpn", "transition \"Transmit Packet\""}}) {
    const auto file = shared_file(std::string{"data/petri/"} + name);
    if (!file) {
      GTEST_SKIP() << "../shared is absent";
    }
    const Finished finished = box.run("gridq batch plan '" + file->string() + "'");
    EXPECT_EQ(finished.exit_code, 2);
    EXPECT_THAT(finished.err, HasSubstr(fault));
  }
}

TEST_F(BatchPlan, TheStudyAgreesWithAnIndependentCalculation) {
  std::istringstream ratios{run("gridq batch study --json | jq '.rows[] | .makespan / .bound'")};
  for (const auto& expected : {std::array{1.105, 1.017, 1.001, 1.002},
                               {1.107, 1.029, 1.052, 1.017},
                               {1.118, 1.045, 1.102, 1.034},
                               {1.109, 1.058, 1.148, 1.045},
                               {1.130, 1.085, 1.224, 1.072}}) {
    std::array<double, 4> found{};
    ratios >> found[0] >> found[1] >> found[2] >> found[3];
    EXPECT_THAT(found, ::testing::Pointwise(::testing::DoubleNear(0.02), expected));
    EXPECT_LE(found[3], std::min({found[0], found[1], found[2]}) + 0.003);
  }
  EXPECT_EQ(
      run("for _ in 1 2; do gridq batch study --tasks 9 --runs 20 | cksum; done | uniq | wc -l"),
      "1\n");
}

}  // namespace
}  // namespace gridq::testing
