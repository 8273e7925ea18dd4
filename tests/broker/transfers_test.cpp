// Inputs and outputs on their way through a router, with real bytes.
#include <gtest/gtest.h>

#include "tests/support/fake/fake_grid.hpp"

namespace gridq::testing {
namespace {

struct Transfer : ::testing::Test, FakeGrid {
  /// The link from the router to the resource has the given rate, and the other is fast.
  void build(Bandwidth rate = Bandwidth{1e6}) {
    add_broker();
    add_router("hub");
    add_resource("a");
    chain({"broker", "hub"}, Bandwidth{1e8});
    chain({"hub", "a"}, rate);
  }

  /// Applies `harm` to the chunks that are the n-th on their link, in both directions.
  void spoil(const std::vector<int>& victims, const std::function<bool(Frame&)>& harm) {
    for (Line* spoilt : {&line("hub", "a"), &line("hub", "broker")}) {
      spoilt->tamper = [=, seen = 0](Frame& frame) mutable {
        const bool hit = frame.payload.size > Bytes{} && std::ranges::count(victims, ++seen) > 0;
        return !hit || harm(frame);
      };
    }
  }

  void expect_echo_within(Duration span, std::size_t size) {
    const JobId job = submit({}, {.input = noise(size)});
    run_for(span);
    ASSERT_EQ(state(job), TaskState::completed);
    EXPECT_TRUE(store().output(job) == noise(size));
    EXPECT_EQ(task(job).tries.dispatches, 1);
  }
};

bool drop(Frame& /*frame*/) { return false; }

bool flip_a_bit(Frame& frame) {
  frame.payload.bytes.back() ^= 1;
  return true;
}

TEST_F(Transfer, SizesAroundAPacketAndAStrideArriveWholeAndOnce) {
  build();
  Bytes total;
  for (const std::size_t size : {0U, 1U, 9'999U, 10'000U, 10'001U, 500'000U, 500'001U}) {
    expect_echo_within(3_s, size);
    total += Bytes{size};
  }
  EXPECT_EQ(line("broker", "hub").payload_sent, total);
  EXPECT_EQ(line("a", "hub").payload_sent, total);
}

TEST_F(Transfer, AGapIsRepairedAtOnce) {
  build();
  spoil({1, 4, 13}, drop);
  expect_echo_within(3_s, 100'000);
}

TEST_F(Transfer, ACorruptChunkIsSentAgainAtOnceEvenIfItIsTheLast) {
  build();
  spoil({10, 11, 12}, flip_a_bit);
  expect_echo_within(3_s, 100'000);
}

TEST_F(Transfer, ALostLastChunkLeavesNoGapAndIsStillRepaired) {
  build();
  spoil({10}, drop);
  expect_echo_within(100_s, 100'000);
}

TEST_F(Transfer, AfterAnOutageItGoesOnWhereItStopped) {
  build();
  const JobId job = submit({}, {.input = noise(1'000'000)});
  run_for(800_ms);
  cut("hub", "a");
  run_for(5_s);
  mend("hub", "a");
  run_for(5_s);
  EXPECT_TRUE(store().output(job) == noise(1'000'000));
  EXPECT_LT(line("hub", "a").payload_sent.value(), 1'050'000);
}

TEST_F(Transfer, ARouterNeverHoldsMuchMoreThanTheWindow) {
  settings.packet = Bytes{100'000};
  build();
  const JobId job = submit({}, {.input = noise(12'000'000)});
  Bytes most;
  for (int tick = 0; tick < 300; ++tick) {
    run_for(100_ms);
    most = std::max(most, line("broker", "hub").payload_sent - line("hub", "a").payload_sent);
  }
  EXPECT_EQ(state(job), TaskState::completed);
  EXPECT_NEAR(most / Transfers::window, 1, 0.07);
}

TEST_F(Transfer, ChunksThatQueueForLongerThanTheLeaseCrossTheNarrowLinkOnce) {
  build(Bandwidth{1e4});
  const JobId job = submit({.tasks = {{1, 20}}}, {.input = noise(100'000)});
  run_for(250_s);
  EXPECT_TRUE(store().closed(job));
  EXPECT_LE(line("hub", "a").payload_sent.value(), 2'100'000);
}

TEST_F(Transfer, CancellingAJobTakesItsChunksOutOfTheRouter) {
  build();
  const JobId job = submit({}, {.input = noise(2'000'000)});
  run_for(100_ms);
  broker().cancel(job, all_tasks);
  run_for(5_s);
  EXPECT_EQ(line("broker", "hub").payload_sent.value(), 2'000'000);
  EXPECT_LT(line("hub", "a").payload_sent.value(), 120'000);
  EXPECT_EQ(executor("a").held(), 0);
}

TEST_F(Transfer, OneClassesBulkDoesNotHoldUpAnother) {
  build();
  submit({.job_class = ClassId{1}}, {.input = noise(10'000'000)});
  run_for(500_ms);
  expect_echo_within(1500_ms, 100'000);
}

}  // namespace
}  // namespace gridq::testing
