// The boundary between an agent and its runtime. A port never calls back into the agent before it
// returns: what follows from an effect comes as an event of its own.
#pragma once

#include <functional>

#include "messages/agent.hpp"
#include "messages/packet.hpp"

namespace gridq {

class Clock {
 public:
  virtual ~Clock() = default;

  virtual Time now() const = 0;
  /// Actions for one instant run in the order given. None runs once its agent is gone.
  virtual void at(Time when, std::function<void()> action) = 0;
};

/// The links to an agent's neighbours. While one is up it delivers in order and loses nothing.
class Links {
 public:
  virtual ~Links() = default;

  /// Whether the link takes a frame now. After a no, `on_link_ready` follows.
  virtual bool ready(AgentId neighbour) = 0;
  virtual void send(AgentId neighbour, Frame frame) = 0;
  /// The rate at which the link is seen to carry data.
  virtual Bandwidth rate(AgentId neighbour) const = 0;
  /// The role for which the neighbour was admitted, whatever it says of itself.
  virtual Role role_of(AgentId neighbour) const = 0;
};

/// Where an attempt's input and output are kept, so that agents never hold them in memory. One
/// that has to wait for a disk tells its agent of each change in its answers: `on_spool_change`.
class Spool {
 public:
  virtual ~Spool() = default;

  /// How far it can be read from `offset` without waiting, up to `end`.
  virtual Bytes read_ahead(Ticket /*ticket*/, Bytes /*offset*/, Bytes end) { return end; }
  /// What it has read ahead will not be asked for.
  virtual void rewind(Ticket /*ticket*/) {}
  /// The peer has this much for good.
  virtual void forget(Ticket /*ticket*/, Bytes /*size*/) {}
  /// Part of what this agent sends.
  virtual Payload read(Ticket ticket, Bytes offset, Bytes size) = 0;
  /// The next part of what this agent receives.
  virtual void append(Ticket ticket, const Payload& payload) = 0;
  /// It has much left to write, so the sender should wait.
  virtual bool is_behind(Ticket /*ticket*/) const { return false; }
  /// How much of what it has received would outlast a restart of the agent.
  virtual Bytes kept(Ticket /*ticket*/) const { return {}; }
  virtual void discard(Ticket ticket) = 0;
};

/// The events that every agent takes.
class Agent {
 public:
  virtual ~Agent() = default;

  virtual void on_link_up(AgentId neighbour) = 0;
  virtual void on_link_down(AgentId neighbour) = 0;
  virtual void on_link_ready(AgentId neighbour) = 0;
  virtual void on_frame(AgentId neighbour, Frame frame) = 0;
};

}  // namespace gridq
