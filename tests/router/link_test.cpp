// The two link disciplines against their guarantees, on random arrivals.
#include <gtest/gtest.h>

#include <deque>

#include "agents/sharing/table.hpp"
#include "messages/codec.hpp"
#include "router/link/class_queue.hpp"

namespace gridq {
namespace {

constexpr Bandwidth rate{1000};
constexpr std::uint64_t largest = 1000;
constexpr double largest_time = largest / rate.value();

struct Passage {
  double arrives = 0;
  std::size_t lane = 0;
  /// With its header.
  std::uint64_t size = largest;
  double starts = 0;
  double leaves = 0;

  double seconds() const { return static_cast<double>(size) / rate.value(); }
};

using Passages = std::vector<Passage>;

/// Each is a job of its own, unless `job` says whose it is.
QueuedChunk queued_chunk(const Passages& passages, std::size_t index,
                         std::optional<Ticket> job = {}) {
  QueuedChunk queued{.chunk = {.ticket = job.value_or(Ticket{index}),
                               .offset = Bytes{index},
                               .job_class = static_cast<ClassId>(passages[index].lane)}};
  queued.payload.size = Bytes{passages[index].size} - queued.wire_size();
  return queued;
}

ClassQueue queue_for(const std::vector<JobClass>& classes, Allocation allocation,
                     const std::string& sharing = "static") {
  static std::list<AgentSettings> kept;  // A queue refers to its classes.
  const AgentSettings& settings = kept.emplace_back(AgentSettings{.classes = Classes{classes}});
  return {settings.classes, allocation,
          built_in_sharings().make(sharing, {settings, allocation, Random{1}})};
}

/// Sends them over one link, and fills in when each starts and leaves.
void serve(ClassQueue queue, Passages& passages) {
  std::ranges::stable_sort(passages, {}, &Passage::arrives);
  std::size_t arrived = 0;
  for (double now = 0; arrived < passages.size() || !queue.empty();) {
    for (; arrived < passages.size() && passages[arrived].arrives <= now; ++arrived) {
      queue.push(queued_chunk(passages, arrived), Time{passages[arrived].arrives}, rate);
    }
    const ClassQueue::Next next = queue.empty() ? ClassQueue::Next{} : queue.pop(Time{now}, rate);
    if (next.queued) {
      Passage& sent = passages[next.queued->chunk.offset.value()];
      sent.starts = now;
      now = sent.leaves = now + sent.seconds();
    } else {
      const Time arrival = arrived < passages.size() ? Time{passages[arrived].arrives} : never;
      now = std::min(next.retry, arrival).seconds();
    }
  }
}

/// When a fluid server would finish each, worked out in real time with no virtual clock.
std::vector<double> gps_finishes(const Passages& passages, const std::vector<JobClass>& classes) {
  std::vector<double> finishes(passages.size());
  std::vector<double> left(passages.size());
  std::vector<std::deque<std::size_t>> lanes(classes.size());
  std::size_t arrived = 0;
  for (double now = 0; now < never.seconds();) {
    for (; arrived < passages.size() && passages[arrived].arrives <= now + 1e-12; ++arrived) {
      lanes[passages[arrived].lane].push_back(arrived);
      left[arrived] = passages[arrived].seconds();
    }
    std::vector<std::size_t> heads;
    double busy_weight = 0;
    for (const auto& lane : lanes) {
      if (!lane.empty()) {
        heads.push_back(lane.front());
        busy_weight += classes[passages[lane.front()].lane].weight;
      }
    }
    const auto share = [&](std::size_t i) {
      return classes[passages[i].lane].weight / busy_weight;
    };
    double step = arrived < passages.size() ? passages[arrived].arrives - now : never.seconds();
    for (const std::size_t head : heads) {
      step = std::min(step, left[head] / share(head));
    }
    now += step;
    for (const std::size_t head : heads) {
      left[head] -= step * share(head);
      if (left[head] < 1e-12) {
        finishes[head] = now;
        lanes[passages[head].lane].pop_front();
      }
    }
  }
  return finishes;
}

/// Bursts of random sizes that load the link to about 95%.
Passages random_bursts(std::size_t lanes, Random& random) {
  Passages passages;
  for (double now = 0; passages.size() < 400; now += random.exponential(2.6)) {
    const std::size_t lane = random.below(lanes);
    for (std::size_t count = 1 + random.below(8); count > 0; --count) {
      passages.push_back({now, lane, 100 + random.below(largest - 99)});
    }
  }
  return passages;
}

TEST(Wfq, NoPacketLeavesMoreThanOnePacketLaterThanUnderGps) {
  for (std::uint64_t seed = 1; seed <= 20; ++seed) {
    Random random{seed};
    std::vector<JobClass> classes(2 + random.below(4));
    for (JobClass& job_class : classes) {
      job_class.weight = random.lognormal(1, 2);
    }
    Passages passages = random_bursts(classes.size(), random);
    serve(queue_for(classes, Allocation::provisioning), passages);
    const std::vector<double> fluid = gps_finishes(passages, classes);
    for (std::size_t i = 0; i < passages.size(); ++i) {
      ASSERT_LE(passages[i].leaves, fluid[i] + largest_time + 1e-6) << "seed " << seed;
    }
    EXPECT_NEAR(std::ranges::max(passages, {}, &Passage::leaves).leaves, std::ranges::max(fluid),
                1e-6);
  }
}

TEST(Wfq, SendsInTheOrderOfVirtualFinishTimes) {
  // They finish at 1000, 2000 in the first lane, and at 400, 800, 1200 in the second.
  Passages passages{{0, 0}, {0, 0}, {0, 1}, {0, 1}, {0, 1}};
  serve(queue_for({{.weight = 1}, {.weight = 2.5}}, Allocation::provisioning), passages);
  std::vector<double> leaves(passages.size());
  std::ranges::transform(passages, leaves.begin(), &Passage::leaves);
  EXPECT_EQ(leaves, (std::vector<double>{3, 5, 1, 2, 4}));
}

std::vector<std::uint64_t> order_of_two_jobs(const std::string& sharing) {
  ClassQueue queue = queue_for({{}}, Allocation::provisioning, sharing);
  const Passages passages(6);
  for (std::size_t i = 0; i < passages.size(); ++i) {
    queue.push(queued_chunk(passages, i, Ticket{i / 3}), Time{}, rate);
  }
  std::vector<std::uint64_t> order;
  for (Time now; !queue.empty(); now = now + Duration{largest_time}) {
    order.push_back(queue.pop(now, rate).queued->chunk.offset.value());
  }
  return order;
}

TEST(ClassQueue, StaticIsFirstInFirstOutAndNoneTakesTurns) {
  EXPECT_EQ(order_of_two_jobs("static"), (std::vector<std::uint64_t>{0, 1, 2, 3, 4, 5}));
  EXPECT_EQ(order_of_two_jobs("none"), (std::vector<std::uint64_t>{0, 3, 1, 4, 2, 5}));
}

const std::vector<JobClass> reserving{{.deadline = Duration{100}, .reserve = 0.5},
                                      {.deadline = Duration{1}, .reserve = 0.2},
                                      {.deadline = Duration{10}, .reserve = 0.25}};

TEST(Rcsp, AGreedyClassGetsItsReserveAndNoMoreEvenOfAnIdleLink) {
  Passages passages(100, {.lane = 2});
  serve(queue_for(reserving, Allocation::reservation), passages);
  for (std::size_t i = 0; i < passages.size(); ++i) {
    EXPECT_NEAR(passages[i].starts, 4.0 * static_cast<double>(i), 1e-9);
  }
}

TEST(Rcsp, AClassWithoutAReserveUsesWhatTheOthersLeave) {
  Passages passages(50, {.lane = 0});
  passages.resize(100, {.lane = 3});
  serve(queue_for(reserving, Allocation::reservation), passages);
  EXPECT_NEAR(passages[49].leaves, 99, 1e-9);
  EXPECT_NEAR(passages[99].leaves, 100, 1e-9);
}

TEST(Rcsp, EachPacketLeavesAfterItsRegulatorAndWithinItsPrioritysBound) {
  // One packet in service, and one burst of each priority down to its own, served at the rate that
  // the higher ones leave.
  const std::array bounds{4 / (1 - 0.2 - 0.25), 2.0, 3 / (1 - 0.2)};
  for (std::uint64_t seed = 1; seed <= 20; ++seed) {
    Random random{seed};
    Passages passages = random_bursts(4, random);
    passages.resize(passages.size() + 100, {.lane = seed % 4});  // One class is greedy.
    serve(queue_for(reserving, Allocation::reservation), passages);
    std::array<double, 3> next_eligible{};
    for (const Passage& passage : passages) {
      if (passage.lane < reserving.size()) {
        const double eligible = std::max(passage.arrives, next_eligible.at(passage.lane));
        next_eligible.at(passage.lane) =
            eligible + passage.seconds() / reserving[passage.lane].reserve;
        ASSERT_GE(passage.starts, eligible - 1e-6) << "seed " << seed;
        ASSERT_LE(passage.leaves, eligible + bounds.at(passage.lane) * largest_time + 1e-6);
      }
    }
  }
}

TEST(QueuedChunk, ItsWireSizeIsItsEncodedSize) {
  const Chunk full{Ticket{~0ULL}, Bytes{~0ULL}, ClassId{9}, forever, Duration{1}, ~0U, true};
  for (const std::size_t agents : {2U, 3U, 10U, 255U}) {
    for (const Chunk& chunk : {Chunk{}, full}) {
      const QueuedChunk queued{Path(agents, AgentId{7}), 1, chunk, {.size = Bytes{123}}};
      const Frame frame{encode(Packet{queued.path, queued.hop, chunk}), queued.payload};
      EXPECT_EQ(queued.wire_size().value(), frame.size().value()) << agents;
    }
  }
}

}  // namespace
}  // namespace gridq
