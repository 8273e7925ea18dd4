// Agents whose lists of classes differ.
#include <gmock/gmock.h>

#include "tests/support/fake/fake_grid.hpp"

namespace gridq::testing {
namespace {

struct UnlikeClasses : ::testing::Test, FakeGrid {
  void start(const Classes& of_resource) {
    settings.classes = Classes{{{.name = "heavy", .weight = 3}, {.name = "light"}}};
    add_broker();
    settings.classes = of_resource;
    add_resource("a");
    chain({"broker", "a"});
    submit({.job_class = ClassId{0}}, {.takes = 10_s, .input = "abc"});
    submit({.job_class = ClassId{1}}, {.takes = 10_s});
    run_for(1_s);
  }
};

TEST_F(UnlikeClasses, AResourceWithItsOwnConfigGoesByTheName) {
  start(Classes{{{.name = "new"}, {.name = "light"}, {.name = "heavy", .weight = 9}}});
  EXPECT_DOUBLE_EQ(executor("a").cores_of(ClassId{2}), 0.9);
  run_for(20_s);
  EXPECT_DOUBLE_EQ(broker().resource_named("a").reports.at(0).share, 9);
}

TEST_F(UnlikeClasses, AnInvitedResourceTakesItsBrokersList) {
  settings.follows_classes = true;
  start(Classes{{{.name = "light", .weight = 100}}});
  EXPECT_DOUBLE_EQ(executor("a").cores_of(ClassId{0}), 0.75);
  EXPECT_EQ(agent("a").settings().classes.all(), broker().settings().classes.all());
}

}  // namespace
}  // namespace gridq::testing
