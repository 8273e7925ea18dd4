// Shows that the cost of placing a task grows neither with the grid nor with the backlog. Each
// round ends one task and places the next.
#include <fmt/core.h>

#include <chrono>

#include "tests/broker/dispatcher_rig.hpp"

namespace {

using namespace gridq;

constexpr Duration run_time{100};

/// In microseconds.
template <class Refill>
double cost_of_a_round(testing::DispatcherRig& rig, std::uint32_t busy, std::uint32_t rounds,
                       Refill refill) {
  const auto start = std::chrono::steady_clock::now();
  for (std::uint32_t i = 0; i < rounds; ++i) {
    rig.advance(run_time / busy);
    rig.finish(rig.oldest(), run_time);
    refill();
  }
  const std::chrono::duration<double, std::micro> took = std::chrono::steady_clock::now() - start;
  return took.count() / rounds;
}

/// With fewer tasks than cores, every decision has a full sample to weigh.
double cost_on(std::size_t resources, bool saturated) {
  constexpr std::uint32_t rounds = 100'000;
  testing::DispatcherRig rig{"smart", resources};
  const auto busy = static_cast<std::uint32_t>(saturated ? resources : resources / 4);
  rig.submit(saturated ? busy + rounds : busy);
  return cost_of_a_round(rig, busy, rounds, [&] {
    if (!saturated) {
      rig.submit(1);
    }
  });
}

/// A new job replaces each that ends, so the backlog keeps its length.
double cost_behind(std::uint32_t waiting, std::string_view own) {
  constexpr std::uint32_t rounds = 40'000;
  constexpr std::uint32_t cores = 4;
  testing::DispatcherRig rig{"smart", 4, cores, Bytes{64'000'000'000}};
  Random random{1};
  const auto submit = [&] {
    const std::uint64_t number = random.below(1'000'000'000);
    Requirements requirements;
    requirements.needs.memory = Bytes{own == "memory" ? 1'000'000'000 + 7 * number : 0};
    requirements.folder = own == "folder" ? fmt::format("/home/{}", number) : "";
    const Duration allowed{1e6 * (1 + random.uniform())};
    rig.submit(1, own == "deadline" ? rig.now() + allowed : never, requirements,
               own == "name" ? std::to_string(number) : "job");
  };
  for (std::uint32_t i = 0; i < waiting; ++i) {
    submit();
  }
  return cost_of_a_round(rig, 4 * cores, rounds, submit);
}

}  // namespace

int main() {
  fmt::print("each job has its own  µs a task, 2,000 waiting  µs a task, 20,000 waiting  ratio\n");
  for (const std::string_view own : {"memory", "folder", "name", "deadline"}) {
    const double few = cost_behind(2000, own);
    const double many = cost_behind(20'000, own);
    fmt::print("{:20}  {:24.1f}  {:25.1f}  {:5.2f}\n", own, few, many, many / few);
  }
  fmt::print("\nresources  µs a task, mostly idle  µs a task, saturated\n");
  for (const std::size_t resources : {20U, 100U, 1000U, 10'000U}) {
    fmt::print("{:9}  {:22.1f}  {:20.1f}\n", resources, cost_on(resources, false),
               cost_on(resources, true));
  }
}
