// How a task's grade reaches the agents on its path.
#include <gmock/gmock.h>

#include "agents/learning/reward.hpp"
#include "agents/sharing/fixed.hpp"
#include "tests/support/fake/fake_grid.hpp"

namespace gridq::testing {
namespace {

class GradeListener final : public Sharing {
 public:
  GradeListener(const SharingContext& context, std::vector<double>& heard)
      : shares_(configured_shares(context)), heard_(heard) {}

  Order order() const override { return Order::arrival; }
  void apportion(const Load& /*load*/, Shares& shares) override { shares = shares_; }
  void on_grade(Ticket /*ticket*/, double spent) override { heard_.push_back(spent); }

 private:
  Shares shares_;
  std::vector<double>& heard_;
};

struct Grades : ::testing::Test, FakeGrid {
  void SetUp() override {
    policies.sharings.entries.push_back({"listener", [this](const SharingContext& context) {
                                           return std::make_unique<GradeListener>(
                                               context, heard[context.settings.name]);
                                         }});
    settings.policy.sharing = "listener";
    add_broker();
    add_router("hub");
    add_resource("a");
    chain({"broker", "hub", "a"});
  }

  /// Each has two listeners: two links, or a link and its cores.
  void expect_grade(double spent) {
    run_for(100_s);
    for (const char* agent : {"hub", "a"}) {
      EXPECT_THAT(heard[agent], ::testing::Pointwise(::testing::DoubleNear(0.01), {spent, spent}));
    }
  }

  std::map<std::string, std::vector<double>> heard;
};

TEST_F(Grades, ATimelyTaskIsGradedByTheShareOfItsTime) {
  submit({.deadline = 40_s}, {.takes = 10_s});
  expect_grade(0.25);
}

TEST_F(Grades, ALateTaskIsGradedWhenItEnds) {
  submit({.deadline = 20_s}, {.takes = 50_s});
  expect_grade(2.5);
}

TEST_F(Grades, ATaskWithoutADeadlineIsGradedByItsTimeInTheSystem) {
  submit({}, {.takes = 90_s});
  expect_grade(90.0 / (90 + 30 * 60));  // A new program is taken to need a minute.
}

}  // namespace
}  // namespace gridq::testing
