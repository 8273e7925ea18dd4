// A ZeroMQ socket that is read from the loop.
#pragma once

#include <zmq.hpp>

#include <initializer_list>

#include "live/system/loop.hpp"

namespace gridq::live {

/// Of one part of a message. The largest are orders with a line for each task.
inline constexpr Bytes largest_message{256'000'000};

/// The body of a reset that asks the peer to stay away for a moment.
inline constexpr std::string_view reset_for_shortage = "busy";

using Parts = std::vector<zmq::message_t>;

class Socket {
 public:
  /// `on_message` must not destroy the socket.
  Socket(Loop& loop, zmq::context_t& context, zmq::socket_type type,
         std::function<void(Parts&)> on_message);

  zmq::socket_t& raw() { return socket_; }
  /// Never blocks. Returns false if the peer is gone or its queue is full.
  bool send(std::initializer_list<std::string_view> parts);
  /// Handles what has come so far. Call it once after binding or connecting.
  void drain();

 private:
  void drain_soon();

  zmq::socket_t socket_;
  std::function<void(Parts&)> on_message_;
  Loop::Watch watch_;
  Timers timers_;
  bool drain_due_ = false;
};

/// Tells of a socket's connections.
class Monitor {
 public:
  /// `on_event` gets a ZMQ_EVENT and its value, which is most often the connection's descriptor.
  Monitor(Loop& loop, zmq::context_t& context, Socket& watched, int events,
          std::function<void(int event, int value)> on_event);
  ~Monitor();

  void drain() { events_.drain(); }

 private:
  Socket& watched_;
  Socket events_;
};

/// The options that both ends of a connection between agents have.
void tune_connection(zmq::socket_t& socket);

}  // namespace gridq::live
