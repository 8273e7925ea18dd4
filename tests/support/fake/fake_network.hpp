// Clocks and links in memory, with the means to cut them and to spoil what they carry.
#pragma once

#include <map>
#include <string>

#include "agents/ports.hpp"
#include "tests/support/timeline.hpp"

namespace gridq::testing {

class AgentPorts;

std::vector<Message> messages_in(const Frame& frame);

/// One direction of a link.
struct Line {
  AgentPorts* from = nullptr;
  AgentPorts* to = nullptr;
  Bandwidth rate{1e6};
  Duration latency = 1_ms;
  /// Sees each frame as it leaves and may change it. The frame is lost if it returns false.
  std::function<bool(Frame&)> tamper;

  /// All that was put on it, lost or not.
  Bytes payload_sent;
  std::vector<Message> messages;

  bool plugged = true;
  bool up = false;
  bool sender_waits = false;
  Time free_at;
  /// Counts outages, which void what was on the way.
  unsigned era = 0;

  template <class Kind>
  std::size_t count() const {
    return static_cast<std::size_t>(std::ranges::count_if(
        messages, [](const Message& message) { return std::holds_alternative<Kind>(message); }));
  }
};

/// The ports of one agent. It outlives the agent's crashes.
class AgentPorts final : public Clock, public Links {
 public:
  AgentPorts(Timeline& timeline, std::string name, Role role)
      : timeline_(timeline), name_(std::move(name)), id_(agent_id(name_)), role_(role) {}

  const std::string& name() const { return name_; }
  Role role() const { return role_; }

  /// Without an agent its links are down and its timers are void.
  void attach(Agent* agent);
  void join(AgentPorts& other, Bandwidth rate, Duration latency);
  void set_plugged(AgentPorts& other, bool plugged);
  Line& line_to(const AgentPorts& other) { return lines_.at(other.id_); }

  /// A copy of the frame arrives that much after its turn.
  void deliver(Line& line, Frame frame, Duration delay);

  Time now() const override { return timeline_.now(); }
  void at(Time when, std::function<void()> action) override;
  bool ready(AgentId neighbour) override;
  void send(AgentId neighbour, Frame frame) override;
  Bandwidth rate(AgentId neighbour) const override { return lines_.at(neighbour).rate; }
  Role role_of(AgentId neighbour) const override { return lines_.at(neighbour).to->role_; }

 private:
  void refresh(AgentPorts& other);
  void while_up(Line& line, Time when, std::function<void()> action);

  Timeline& timeline_;
  std::string name_;
  AgentId id_;
  Role role_;
  Agent* agent_ = nullptr;
  unsigned life_ = 0;
  std::map<AgentId, Line> lines_;
};

}  // namespace gridq::testing
