// How much payload may be on its way over one connection. Socket buffers would take megabytes and
// make an urgent message wait behind them, so the window is just what keeps the link busy.
#pragma once

#include <deque>

#include "messages/quantity.hpp"

namespace gridq::live {

class CreditWindow {
 public:
  /// `cap` is a rate that the link must not exceed.
  CreditWindow(Bytes chunk, Bandwidth cap) : chunk_(chunk), cap_(cap) {}

  bool has_room() const { return sent_ - confirmed_ < size(); }
  /// When the cap allows the next frame.
  Time paced_until() const { return paced_until_; }
  /// Measured while the window was the limit. Before that it is a guess.
  Bandwidth rate() const;

  void on_sent(Bytes payload, Time now);
  void on_credit(Bytes confirmed, Time now);

 private:
  struct Flight {
    Bytes end;
    Time sent;
  };

  Bytes size() const;

  Bytes chunk_;
  Bandwidth cap_;
  Time paced_until_;
  Bytes sent_;
  Bytes confirmed_;
  std::deque<Flight> flights_;
  Duration round_trip_ = forever;
  Bandwidth measured_;
  /// The stretch over which the rate is being measured.
  Flight mark_;
  Time last_credit_;
};

}  // namespace gridq::live
