#include <gmock/gmock.h>

#include <numeric>

#include "agents/learning/knowledge.hpp"
#include "agents/sharing/levels.hpp"
#include "agents/sharing/table.hpp"
#include "tests/broker/dispatcher_rig.hpp"

namespace gridq::testing {
namespace {

using ::testing::DoubleNear;
using ::testing::HasSubstr;
using ::testing::Pointwise;
using ::testing::ThrowsMessage;

TEST(Learned, ComesBackFromItsTextBitForBit) {
  const Learned learned{"hub", {{"link a", {{"x \"y\"", 0.1 + 0.2}, {"z", -1e-300}}}}};
  EXPECT_EQ(parse_learned(to_text(learned)).tables, learned.tables);
  EXPECT_EQ(parse_learned("\xEF\xBB\xBF" + to_text(learned)).agent, "hub");
}

TEST(Learned, NamesWhatIsWrongWithAText) {
  const std::string start = R"({"format": "gridq-learned", "agent": "a", "version": )";
  for (const auto& [text, problem] : std::map<std::string, std::string>{
           {"", "not whole JSON"},
           {start + "1", "not whole JSON"},
           {"[1]", "lacks \"format\""},
           {start + "\"1\"}", "\"version\""},
           {start + "2}", "version 2, and this gridq reads version 1"},
           {start + "1}", "\"tables\""},
           {start + R"(1, "tables": {"cores": 3}})", "not an object"},
           {start + R"(1, "tables": {"cores": {"x": null}}})", R"("x" in table "cores")"}}) {
    EXPECT_THAT([&text = text] { parse_learned(text); },
                ThrowsMessage<InputError>(HasSubstr(problem)));
  }
}

TEST(Learned, IsDescribedWithoutDrivingTheTerminal) {
  const std::string text = describe_learned(to_text({"b", {{"placement", {{"on\x1b", -0.25}}}}}));
  EXPECT_THAT(text, HasSubstr("\nplacement\n    -0.2500  on"));
  EXPECT_EQ(text.find('\x1b'), std::string::npos);
}

TEST(Learned, ALoadedBiasFindsItsResourceByName) {
  DispatcherRig rig{"smart", 3};
  rig.placement().load({{"class timed on r0", -1}, {"class timed on r2", -1}});
  rig.submit(1);
  EXPECT_EQ(rig.resource(1).outstanding, 1U);
}

TEST(Levels, AdmissionKeepsTheTotalAndAQuarterOfEachReserve) {
  EXPECT_THAT(admit_levels({9, -3, 5}, {0.4, 0.4, 0}),
              Pointwise(DoubleNear(1e-12), {0.7, 0.1, 0.0}));
  EXPECT_THAT(admit_levels({0, 0}, {0.6, 0.4}), Pointwise(DoubleNear(1e-12), {0.6, 0.4}));
}

TEST(Levels, FollowDemandAndNeverExceedTheCapacity) {
  const AgentSettings settings;
  const auto sharing =
      built_in_sharings().make("smart", {settings, Allocation::reservation, Random{1}});
  Load load{.classes = {{.jobs = 1}, {.jobs = 1}}};
  Shares levels(3);
  for (const std::size_t busy : {0U, 1U}) {
    load.departed = busy;
    for (std::uint64_t i = 0; i < 400; ++i) {
      sharing->on_departure(Ticket{i}, never, load, Time{});
      sharing->apportion(load, levels);
      ASSERT_LE(std::accumulate(levels.begin(), levels.end(), 0.0), 0.97 + 1e-12);
      ASSERT_GE(levels[1 - busy], 0.12);
    }
    EXPECT_GT(levels[busy], 0.75);
  }
  load.classes[1].jobs = 0;
  sharing->apportion(load, levels);
  EXPECT_THAT(levels, Pointwise(DoubleNear(1e-12), {0.97 * 0.875, 0.97 * 0.125, 0.0}));
}

}  // namespace
}  // namespace gridq::testing
