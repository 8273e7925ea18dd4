// One direction of a link. It has a single sender, so each frame is timed from the SimGrid link's
// present bandwidth and latency. That equals a SimGrid comm per frame at a fraction of the cost.
#pragma once

#include <simgrid/forward.h>

#include <list>

#include "messages/packet.hpp"
#include "sim/runtime/calendar.hpp"

namespace gridq::sim {

class Wire {
 public:
  struct Ends {
    std::function<void()> on_ready;
    std::function<void(Frame)> on_frame;
  };

  Wire(Calendar& calendar, const simgrid::s4u::Link& link, Ends ends)
      : calendar_(calendar), link_(link), ends_(std::move(ends)) {}

  bool ready();
  void send(Frame frame);
  Bandwidth rate() const;

  /// Loses what is on its way.
  void cut();
  /// On top of the link's latency.
  void set_delay(Duration delay) { delay_ = delay; }

 private:
  Calendar& calendar_;
  const simgrid::s4u::Link& link_;
  Ends ends_;
  Lifetime lifetime_;
  Duration delay_;
  Time free_at_;
  Time last_arrival_;
  bool sender_waits_ = false;
  std::list<Frame> on_the_way_;
};

}  // namespace gridq::sim
