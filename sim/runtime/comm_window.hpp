// A channel over a platform's route, whose links others may use too. Each frame is a SimGrid comm.
//
// Frames leave at the pace of the narrowest link, so that their latencies overlap. When the route
// is contended they take longer, and the window holds the rest back in the agent's own queue.
#pragma once

#include <list>
#include <memory>

#include "sim/runtime/calendar.hpp"
#include "sim/runtime/channel.hpp"
#include "sim/runtime/platform.hpp"
#include "sim/runtime/workers.hpp"

namespace gridq::sim {

class CommWindow final : public Channel {
 public:
  CommWindow(Calendar& calendar, Workers& workers, const Route& route, Ends ends)
      : calendar_(calendar), workers_(workers), route_(route), ends_(std::move(ends)) {}

  bool ready() override;
  void send(Frame frame) override;
  Bandwidth rate() const override;
  void cut() override;
  void set_delay(Duration delay) override { delay_ = delay; }

 private:
  struct Flight;

  bool has_room() const;
  void transmit(Flight& flight);
  void land();
  void wake_sender();

  Calendar& calendar_;
  Workers& workers_;
  const Route& route_;
  Ends ends_;
  Lifetime lifetime_;
  Duration delay_;
  Time free_at_;
  /// The latest time for which the sender has a call.
  Time call_at_;
  Time last_arrival_;
  bool sender_waits_ = false;
  std::list<std::shared_ptr<Flight>> flights_;
  Bytes in_flight_;
};

}  // namespace gridq::sim
