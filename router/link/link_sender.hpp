// The sending side of one link: control first, then chunks as the class queue orders them.
#pragma once

#include <deque>

#include "agents/alarm.hpp"
#include "router/link/class_queue.hpp"

namespace gridq {

/// CRC-32.
std::uint32_t checksum_of(const Payload& payload);

class LinkSender {
 public:
  /// An agent's own chunks wait without their bytes, which are read from `spool` as they leave.
  LinkSender(AgentId neighbour, ClassQueue queue, Clock& clock, Links& links, Spool* spool);

  bool up() const { return up_; }
  /// While the link is down, nothing waits for it.
  void set_up(bool up);

  void push(Packet control);
  void push(QueuedChunk queued);
  void on_notice(const Notice& notice) { chunks_.on_notice(notice); }
  /// The chunks that wait are dropped.
  void replace(ClassQueue queue) { chunks_ = std::move(queue); }
  Sharing& sharing() { return chunks_.sharing(); }
  /// Sends as much as the link takes.
  void drain();

 private:
  void send(Packet control, Bandwidth rate);
  void send(QueuedChunk queued, Time now, Bandwidth rate);

  AgentId neighbour_;
  Clock& clock_;
  Links& links_;
  Spool* spool_;
  bool up_ = false;
  std::deque<Packet> control_;
  ClassQueue chunks_;
  Alarm regulator_{clock_, [this] { drain(); }};
};

}  // namespace gridq
