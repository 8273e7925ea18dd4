// Joins the simulated agents: each gets a clock and links, and hears when a link comes or goes.
#pragma once

#include <deque>
#include <map>
#include <memory>

#include "agents/ports.hpp"
#include "sim/runtime/calendar.hpp"
#include "sim/runtime/channel.hpp"
#include "sim/runtime/platform.hpp"
#include "sim/runtime/workers.hpp"

namespace gridq::sim {

/// The ports of the agent on one host.
class AgentPorts final : public Clock, public Links {
 public:
  AgentPorts(Calendar& calendar, const AgentConfig& config)
      : calendar_(calendar), id_(agent_id(config.name)), role_(config.role) {}

  Time now() const override { return calendar_.now(); }
  void at(Time when, std::function<void()> action) override {
    calendar_.at(when, std::move(action), &lifetime_);
  }

  bool ready(AgentId neighbour) override { return ports_.at(neighbour).channel->ready(); }
  void send(AgentId neighbour, Frame frame) override {
    ports_.at(neighbour).channel->send(std::move(frame));
  }
  Bandwidth rate(AgentId neighbour) const override { return ports_.at(neighbour).channel->rate(); }
  Role role_of(AgentId neighbour) const override { return ports_.at(neighbour).role; }

 private:
  friend class Network;

  struct Port {
    Channel* channel = nullptr;
    Role role{};
    std::size_t link = 0;
  };

  Calendar& calendar_;
  AgentId id_;
  Role role_;
  Agent* agent_ = nullptr;
  Lifetime lifetime_;
  std::map<AgentId, Port> ports_;
};

class Network {
 public:
  Network(Calendar& calendar, Workers& workers, const GridConfig& config, const Platform& platform);

  AgentPorts& ports(std::size_t agent) { return ports_[agent]; }

  void attach(std::size_t index, Agent& agent);
  /// The agent is gone, and its timers with it.
  void detach(std::size_t index);
  void set_link_on(std::size_t link, bool on);
  /// Call it when a link on its routes has been turned on or off.
  void refresh(std::size_t link);
  /// Holds up all that the agent sends.
  void set_delay(std::size_t agent, Duration delay);

 private:
  struct Connection {
    std::array<AgentPorts*, 2> ends{};
    std::array<std::unique_ptr<Channel>, 2> channels;
    bool on = true;
    bool up = false;
  };

  const Platform& platform_;
  std::deque<AgentPorts> ports_;
  std::vector<Connection> connections_;
};

}  // namespace gridq::sim
