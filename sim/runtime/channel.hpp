// One direction of a link between two simulated agents. It delivers frames in order.
#pragma once

#include <functional>

#include "messages/packet.hpp"

namespace gridq::sim {

class Channel {
 public:
  struct Ends {
    std::function<void()> on_ready;
    std::function<void(Frame)> on_frame;
  };

  virtual ~Channel() = default;

  /// After a no, `on_ready` follows.
  virtual bool ready() = 0;
  virtual void send(Frame frame) = 0;
  virtual Bandwidth rate() const = 0;

  /// Loses what is on its way.
  virtual void cut() = 0;
  /// On top of the latency.
  virtual void set_delay(Duration delay) = 0;
};

}  // namespace gridq::sim
