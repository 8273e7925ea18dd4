// One direction of a link. It has a single sender, so each frame is timed from the SimGrid link's
// present bandwidth and latency. That equals a SimGrid comm per frame at a fraction of the cost.
#pragma once

#include <simgrid/forward.h>

#include <list>

#include "sim/runtime/calendar.hpp"
#include "sim/runtime/channel.hpp"

namespace gridq::sim {

class Wire final : public Channel {
 public:
  Wire(Calendar& calendar, const simgrid::s4u::Link& link, Ends ends)
      : calendar_(calendar), link_(link), ends_(std::move(ends)) {}

  bool ready() override;
  void send(Frame frame) override;
  Bandwidth rate() const override;
  void cut() override;
  void set_delay(Duration delay) override { delay_ = delay; }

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
