// What a resource starts, and how it divides its cores.
#include <gmock/gmock.h>

#include "resource/divide_cores.hpp"
#include "tests/support/fake/fake_grid.hpp"

namespace gridq::testing {
namespace {

using ::testing::DoubleNear;
using ::testing::Pointwise;

constexpr ClassId urgent{0};
constexpr ClassId bulk{1};

void expect_division(double cores, Allocation allocation, std::vector<Allotment> lanes,
                     const std::vector<double>& expected) {
  divide_cores(cores, allocation, lanes);
  std::vector<double> given(lanes.size());
  std::ranges::transform(lanes, given.begin(), &Allotment::cores);
  EXPECT_THAT(given, Pointwise(DoubleNear(1e-9), expected));
}

TEST(DivideCores, ProvisioningFollowsTheWeightsOfTheBusyLanes) {
  expect_division(1, Allocation::provisioning, {{1, 3}, {5, 1}, {0, 100}}, {0.75, 0.25, 0});
}

TEST(DivideCores, ProvisioningPassesOnWhatALanesThreadsCannotUse) {
  expect_division(4, Allocation::provisioning, {{1, 90}, {4, 2}, {4, 1}}, {1, 2, 1});
  expect_division(4, Allocation::provisioning, {{1, 90}, {2, 1}}, {1, 2});
}

TEST(DivideCores, ReservationLendsOnlyToLanesWithoutAReserve) {
  expect_division(4, Allocation::reservation, {{0, 0.75}, {4, 0.25}}, {0, 1});
  expect_division(4, Allocation::reservation, {{2, 0.75}, {4, 0.25}, {4, 0}}, {2, 1, 1});
}

struct Admission : ::testing::Test, FakeGrid {
  void SetUp() override {
    settings.classes = Classes{{{.name = "urgent", .weight = 3, .reserve = 0.6},
                                {.name = "bulk", .weight = 1, .reserve = 0.4}}};
  }

  std::size_t running() const {
    return static_cast<std::size_t>(std::ranges::count(executions(), never, &Execution::ended));
  }
};

TEST_F(Admission, EachClassStartsAsManyThreadsAsThereAreCores) {
  star({"a"}, {.cores = 4});
  submit({.job_class = bulk, .requirements = {.needs = {.cpus = 2}}, .tasks = {{1, 5}}},
         {.takes = 100_s});
  run_for(1_s);
  EXPECT_EQ(running(), 2);

  const JobId job = submit({.job_class = urgent, .tasks = {{1, 9}}});
  run_for(500_ms);
  EXPECT_EQ(executions(job).size(), 4);
  EXPECT_DOUBLE_EQ(executor("a").cores_of(urgent), 3);
  EXPECT_DOUBLE_EQ(executor("a").cores_of(bulk), 1);
}

TEST_F(Admission, SharingNoneStartsEverything) {
  settings.policy.sharing = "none";
  star({"a"});
  submit({.tasks = {{1, 7}}});
  run_for(500_ms);
  EXPECT_EQ(running(), 7);
}

TEST_F(Admission, AReservationHoldsUnderAGreedyNeighbour) {
  settings.allocation = Allocation::reservation;
  star({"a"});
  submit({.job_class = bulk, .tasks = {{1, 200}}});
  run_for(500_ms);
  EXPECT_DOUBLE_EQ(executor("a").cores_of(bulk), 0.4);

  submit({.job_class = urgent}, {.takes = 100_s});
  for (int second = 0; second < 10; ++second) {
    run_for(1_s);
    EXPECT_DOUBLE_EQ(executor("a").cores_of(urgent), 0.6);
  }
}

TEST_F(Admission, AJobThatNeedsAllTheMemoryIsNotStarvedBySmallOnes) {
  star({"a"}, {.cores = 4, .memory = Bytes{100}});
  const JobTerms small{.job_class = urgent, .requirements = {.needs = {.memory = Bytes{10}}}};
  submit(small);
  run_for(100_ms);
  const JobId big = submit({.job_class = bulk, .requirements = {.needs = {.memory = Bytes{100}}}});
  for (int round = 0; round < 10; ++round) {
    run_for(400_ms);
    submit(small);
  }
  EXPECT_EQ(state(big), TaskState::completed);
}

/// The most is in use just as something starts.
void expect_within(const Capacity& capacity, const std::deque<Execution>& executions) {
  for (const Execution& newcomer : executions) {
    Bytes memory;
    std::vector<int> users(capacity.gpus);
    for (const Execution& other : executions) {
      if (other.started <= newcomer.started && newcomer.started < other.ended) {
        memory += other.needs.memory;
        std::ranges::for_each(other.gpus, [&](std::uint32_t gpu) { ++users.at(gpu); });
      }
    }
    ASSERT_LE(memory, capacity.memory);
    ASSERT_LE(std::ranges::max(users), 1);
    ASSERT_EQ(newcomer.gpus.size(), newcomer.needs.gpus);
  }
}

TEST(Scarce, MemoryAndGpusAreNeverOversubscribedUnderAnySharing) {
  const Capacity capacity{.cores = 8, .memory = Bytes{100}, .gpus = 3};
  for (const std::string& sharing : built_in_sharings().names()) {
    SCOPED_TRACE(sharing);
    FakeGrid grid;
    grid.settings.policy.sharing = sharing;
    grid.star({"a"}, capacity);
    Random random{1};
    const auto up_to = [&](std::size_t most) {
      return static_cast<std::uint32_t>(random.below(most + 1));
    };
    for (int count = 1; count <= 100; ++count) {
      grid.submit({.job_class = static_cast<ClassId>(up_to(1)),
                   .deadline = Duration{random.exponential(5)},
                   .requirements = {.needs = {1 + up_to(2), Bytes{up_to(60)}, up_to(2)}}},
                  {.takes = Duration{random.exponential(1)}});
      grid.run_for(300_ms);
      if (count % 5 == 0) {
        grid.broker().cancel(JobId{1 + up_to(static_cast<std::size_t>(count - 1))}, all_tasks);
      }
    }
    grid.run_for(200_s);
    expect_within(capacity, grid.executions());
    EXPECT_GE(grid.executions().size(), 80);
    EXPECT_EQ(grid.executor("a").held(), 0);
  }
}

}  // namespace
}  // namespace gridq::testing
