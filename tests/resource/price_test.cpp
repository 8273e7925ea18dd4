// The price that a resource learns.
#include <gtest/gtest.h>

#include "resource/core_price.hpp"

namespace gridq {
namespace {

TEST(CorePrice, CountsOnlyTasksThatWaitedForAnotherToEnd) {
  CorePrice price{false};
  price.on_run({.weight = 5}, Time{0});
  price.on_exit(2, Time{10});
  price.on_run({.weight = 5}, Time{11});
  EXPECT_EQ(price.value(), 0);
  price.on_run({.weight = 0.1}, Time{9});
  EXPECT_DOUBLE_EQ(price.value(), 3 * 0.1 / 2);
  price.on_exit(1, Time{20});
  EXPECT_DOUBLE_EQ(price.value(), 3 * 0.1 * 0.995 / (2 * 0.995 + 1));
}

TEST(CorePrice, ComesBackFromItsTableAndStaysIfFrozen) {
  CorePrice price{false};
  price.on_exit(2, Time{10});
  price.on_run({.weight = 0.1}, Time{9});
  LearnedTable table;
  price.save(table);

  CorePrice frozen{true};
  frozen.load(table);
  frozen.on_exit(1, Time{10});
  frozen.on_run({.weight = 7}, Time{9});
  EXPECT_DOUBLE_EQ(frozen.value(), price.value());
}

}  // namespace
}  // namespace gridq
