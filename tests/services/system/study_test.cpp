#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "tests/support/sandbox.hpp"

namespace gridq::testing {
namespace {

using ::testing::HasSubstr;

TEST(ServiceStudy, ASeedGivesOneResultAndEveryPolicyHasARow) {
  const Sandbox box;
  const std::string study = "gridq service study --nodes 5 --duration 30min --json --seed ";
  const std::string first = box.run(study + "1").out;
  EXPECT_EQ(box.run(study + "1").out, first);
  const nlohmann::json rows = nlohmann::json::parse(first).at("rows");
  EXPECT_NE(nlohmann::json::parse(box.run(study + "2").out).at("rows"), rows);
  std::string policies;
  for (const nlohmann::json& row : rows) {
    policies += row.at("policy").get<std::string>() + ' ';
    EXPECT_EQ(row.at("nodes"), 5);
    EXPECT_GE(row.at("unmet"), row.at("unavoidable"));
  }
  EXPECT_EQ(policies, "none threshold greedy learned ");
  EXPECT_EQ(rows[0].at("moves"), 0);
}

TEST(ServiceStudy, AModelTrainedFromNothingBeatsLeavingThingsAlone) {
  const Sandbox box;
  const Finished finished =
      box.run(R"(gridq service train --episodes 15 --attempts 100 --out short.model &&
      gridq service study --nodes 5 --duration 4h --model short.model --json)");
  const nlohmann::json rows = nlohmann::json::parse(finished.out).at("rows");
  EXPECT_LT(rows[3].at("unmet"), 0.7 * rows[0].at("unmet").get<double>());
}

TEST(ServiceStudy, RefusesADamagedModel) {
  const Sandbox box;
  box.write("cut.model", "gridq rescheduler 1\nclasses 4 18 24 16 2 0.5");
  const Finished finished = box.run("gridq service study --model cut.model");
  EXPECT_EQ(finished.exit_code, 2);
  EXPECT_THAT(finished.err, HasSubstr("cut.model"));
}

}  // namespace
}  // namespace gridq::testing
