// Shows that the cost of placing a task does not grow with the grid. Each round ends one task of a
// long array and places the next.
#include <fmt/core.h>

#include <chrono>

#include "tests/learning/desk.hpp"

namespace {

using namespace gridq;

/// In microseconds. With fewer tasks than cores, every decision has a full sample to weigh.
double cost_of_a_task(std::size_t resources, bool saturated) {
  constexpr std::uint32_t rounds = 100'000;
  constexpr Duration run_time{100};
  testing::Desk desk{"smart", resources};
  const auto busy = static_cast<std::uint32_t>(saturated ? resources : resources / 4);
  desk.submit(saturated ? busy + rounds : busy);
  const auto start = std::chrono::steady_clock::now();
  for (std::uint32_t i = 0; i < rounds; ++i) {
    desk.now = desk.now + run_time / busy;
    desk.finish(desk.oldest(), run_time);
    if (!saturated) {
      desk.submit(1);
    }
  }
  const std::chrono::duration<double, std::micro> took = std::chrono::steady_clock::now() - start;
  return took.count() / rounds;
}

}  // namespace

int main() {
  fmt::print("resources  µs a task, mostly idle  µs a task, saturated\n");
  for (const std::size_t resources : {20U, 100U, 1000U, 10'000U}) {
    fmt::print("{:9}  {:22.1f}  {:20.1f}\n", resources, cost_of_a_task(resources, false),
               cost_of_a_task(resources, true));
  }
}
