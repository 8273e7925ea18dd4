// Puts frames on the links of a small grid that is in the middle of its work.
#include <array>

#include "messages/codec.hpp"
#include "messages/link.hpp"
#include "tests/fuzz/steps.hpp"
#include "tests/fuzz/targets.hpp"
#include "tests/support/fake/fake_grid.hpp"

namespace gridq::testing {
namespace {

struct Hop {
  const char* from;
  const char* to;
};

constexpr std::array hops{Hop{"broker", "router"}, Hop{"router", "broker"}, Hop{"router", "far"},
                          Hop{"far", "router"},    Hop{"broker", "near"},   Hop{"near", "broker"}};

/// A step holds a packet, or with this added to its way, just the messages for the hop's far end.
constexpr std::uint8_t bare = hops.size();

class BusyGrid : public FakeGrid {
 public:
  BusyGrid() {
    settings.policy.placement = settings.policy.sharing = "smart";
    settings.packet = Bytes{100};
    settings.lease = 4_s;
    star({"near"}, {.cores = 2, .memory = Bytes{1000}, .gpus = 1});
    add_router("router");
    add_resource("far");
    chain({"broker", "router", "far"});
  }

  void submit_work() {
    submit({.deadline = 2_s, .tasks = {{1, 4}}}, {.input = noise(150)});
    submit({.requirements = {.needs = {.gpus = 1}}});
  }

  void take(const FuzzStep& step) {
    const auto [from, to] = hops.at(step.way % hops.size());
    Frame frame{.packet = step.bytes};
    if (step.way % (2 * bare) >= bare) {
      frame.packet = encode(Packet{{agent_id(from), agent_id(to)}, 1, Control{step.bytes}});
    } else if (const auto packet = decode<Packet>(step.bytes);
               packet && std::holds_alternative<Chunk>(packet->content)) {
      frame.payload = {Bytes{100}, noise(100)};
    }
    agent(to).on_frame(agent_id(from), std::move(frame));
    run_for(step.way < 128 ? 2_ms : 500_ms);
  }

  std::uint64_t refused() {
    std::uint64_t frames = 0;
    for (const char* name : {"broker", "router", "far", "near"}) {
      frames += agent(name).refused_frames();
    }
    return frames;
  }
};

/// Every frame of an undisturbed run, which has the same tickets as any other.
std::vector<std::string> frame_seeds() {
  std::vector<std::string> seeds;
  BusyGrid grid;
  for (std::uint8_t way = 0; way < bare; ++way) {
    Line& line = grid.line(hops.at(way).from, hops.at(way).to);
    line.tamper = [&seeds, way](const Frame& frame) {
      seeds.push_back(joined({{way, frame.packet}}));
      return true;
    };
  }
  grid.submit_work();
  grid.run_for(10_s);
  for (std::uint8_t way = 0; way < bare; ++way) {
    std::vector<Message> messages = grid.line(hops.at(way).from, hops.at(way).to).messages;
    messages.insert(messages.end(),
                    {Farewell{}, PollReplicas{{Ticket{1}}}, Readings{{{JobId{1}, 1, 1}}}});
    for (const Message& message : messages) {
      seeds.push_back(joined({{static_cast<std::uint8_t>(bare + way), encode(Batch{{message}})}}));
    }
  }
  return seeds;
}

bool feed_frames(std::string_view input) {
  decode<Envelope>(std::string{input});
  BusyGrid grid;
  grid.submit_work();
  grid.run_for(20_ms);
  for (const FuzzStep& step : steps_in(input)) {
    grid.take(step);
  }
  grid.run_for(6_s);
  return grid.refused() == 0;
}

}  // namespace

FuzzTarget frames_target() { return {"frames", frame_seeds, feed_frames}; }

}  // namespace gridq::testing
