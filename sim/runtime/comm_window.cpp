#include "sim/runtime/comm_window.hpp"

#include <simgrid/Exception.hpp>
#include <simgrid/s4u/Comm.hpp>
#include <simgrid/s4u/Link.hpp>

#include <utility>

#include "base/errors.hpp"

namespace gridq::sim {
namespace {

namespace s4u = simgrid::s4u;

constexpr std::size_t most_comms = 256;

}  // namespace

struct CommWindow::Flight {
  Frame frame;
  s4u::CommPtr comm;
  bool arrived = false;
  bool lost = false;
};

Bandwidth CommWindow::rate() const {
  Bandwidth narrowest{1e15};
  for (const s4u::Link* const link : route_.links) {
    narrowest = std::min(narrowest, Bandwidth{link->get_bandwidth()});
  }
  return narrowest;
}

/// Behind the oldest frame there is room for what the route carries in one latency.
bool CommWindow::has_room() const {
  Duration latency;
  for (const s4u::Link* const link : route_.links) {
    latency += Duration{link->get_latency()};
  }
  const Bytes behind = in_flight_ - flights_.front()->frame.size();
  return flights_.size() < most_comms && behind / rate() < latency;
}

bool CommWindow::ready() {
  if (sender_waits_ || flights_.empty()) {
    return !sender_waits_;
  }
  const bool room = has_room();
  if (room && calendar_.now() >= free_at_) {
    return true;
  }
  sender_waits_ = true;
  if (room && std::exchange(call_at_, free_at_) != free_at_) {
    calendar_.at(
        free_at_, [this] { wake_sender(); }, &lifetime_);
  }
  return false;
}

void CommWindow::wake_sender() {
  if (std::exchange(sender_waits_, false)) {
    ends_.on_ready();
  }
}

void CommWindow::send(Frame frame) {
  calendar_.touch_engine();
  free_at_ = calendar_.now() + frame.size() / rate();
  in_flight_ += frame.size();
  flights_.push_back(std::make_shared<Flight>(Flight{std::move(frame)}));
  workers_.run([this, flight = flights_.back()] { transmit(*flight); });
}

/// Runs in a worker, which blocks until SimGrid has finished the comm.
void CommWindow::transmit(Flight& flight) {
  if (flight.lost) {
    return;
  }
  flight.comm = s4u::Comm::sendto_async(route_.from, route_.to, flight.frame.size().value());
  try {
    flight.comm->wait();
  } catch (const simgrid::Exception&) {
    GRIDQ_CHECK(flight.lost);
  }
  flight.comm = nullptr;
  flight.arrived = true;
  calendar_.at(
      calendar_.now(), [this] { land(); }, &lifetime_);
}

/// A comm can overtake another, and then its frame waits.
void CommWindow::land() {
  while (!flights_.empty() && flights_.front()->arrived) {
    const std::shared_ptr<Flight> flight = std::move(flights_.front());
    flights_.pop_front();
    in_flight_ -= flight->frame.size();
    last_arrival_ = std::max(last_arrival_, calendar_.now() + delay_);
    calendar_.at(
        last_arrival_, [this, flight] { ends_.on_frame(std::move(flight->frame)); }, &lifetime_);
  }
  wake_sender();
}

void CommWindow::cut() {
  lifetime_.end();
  for (const std::shared_ptr<Flight>& flight : std::exchange(flights_, {})) {
    calendar_.touch_engine();
    flight->lost = true;
    if (flight->comm) {
      flight->comm->cancel();
    }
  }
  in_flight_ = {};
  sender_waits_ = false;
  call_at_ = last_arrival_ = Time{};
}

}  // namespace gridq::sim
