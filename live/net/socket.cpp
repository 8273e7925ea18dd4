#include "live/net/socket.hpp"

#include <fmt/core.h>

#include <cstring>
#include <utility>

namespace gridq::live {

Socket::Socket(Loop& loop, zmq::context_t& context, zmq::socket_type type,
               std::function<void(Parts&)> on_message)
    : socket_(context, type),
      on_message_(std::move(on_message)),
      watch_(loop.on_readable(socket_.get(zmq::sockopt::fd), [this] { drain(); })),
      timers_(loop) {
  socket_.set(zmq::sockopt::linger, 0);
}

bool Socket::send(std::initializer_list<std::string_view> parts) {
  // The descriptor signals edges, and a send can swallow one.
  drain_soon();
  try {
    for (const std::string_view& part : parts) {
      const auto more = &part + 1 == parts.end() ? zmq::send_flags::none : zmq::send_flags::sndmore;
      if (!socket_.send(zmq::buffer(part), zmq::send_flags::dontwait | more)) {
        return false;
      }
    }
    return true;
  } catch (const zmq::error_t& error) {
    if (error.num() != EHOSTUNREACH) {
      throw;
    }
    return false;
  }
}

void Socket::drain_soon() {
  if (!std::exchange(drain_due_, true)) {
    timers_.after({}, [this] {
      drain_due_ = false;
      drain();
    });
  }
}

void Socket::drain() {
  // One busy peer must not keep timers and other sockets waiting.
  constexpr int most_at_once = 64;
  for (int handled = 0; handled < most_at_once; ++handled) {
    if ((socket_.get(zmq::sockopt::events) & ZMQ_POLLIN) == 0) {
      return;
    }
    Parts parts;
    while (socket_.recv(parts.emplace_back(), zmq::recv_flags::dontwait) && parts.back().more()) {
    }
    on_message_(parts);
  }
  drain_soon();
}

Monitor::Monitor(Loop& loop, zmq::context_t& context, Socket& watched, int events,
                 std::function<void(int, int)> on_event)
    : watched_(watched),
      events_(loop, context, zmq::socket_type::pair,
              [on_event = std::move(on_event)](Parts& parts) {
                std::uint16_t event = 0;
                std::int32_t value = 0;
                if (parts[0].size() == sizeof(event) + sizeof(value)) {
                  std::memcpy(&event, parts[0].data(), sizeof(event));
                  std::memcpy(&value, parts[0].data<char>() + sizeof(event), sizeof(value));
                  on_event(event, value);
                }
              }) {
  // A closed socket frees its name later, so no name is used twice.
  static std::uint64_t monitors = 0;
  const std::string endpoint = fmt::format("inproc://monitor-{}", ++monitors);
  if (::zmq_socket_monitor(watched.raw().handle(), endpoint.c_str(), events) != 0) {
    throw zmq::error_t{};
  }
  events_.raw().set(zmq::sockopt::rcvhwm, 0);
  events_.raw().connect(endpoint);
  events_.drain();
}

// ZeroMQ's thread would block on an event that nobody takes.
Monitor::~Monitor() { ::zmq_socket_monitor(watched_.raw().handle(), nullptr, 0); }

void tune_connection(zmq::socket_t& socket) {
  socket.set(zmq::sockopt::maxmsgsize, static_cast<std::int64_t>(largest_message.value()));
  socket.set(zmq::sockopt::sndhwm, 100'000);
  // The kernel notices a host that has vanished, without waking an idle agent.
  socket.set(zmq::sockopt::tcp_keepalive, 1);
  socket.set(zmq::sockopt::tcp_keepalive_idle, 20);
  socket.set(zmq::sockopt::tcp_keepalive_intvl, 5);
  socket.set(zmq::sockopt::tcp_keepalive_cnt, 4);
  socket.set(zmq::sockopt::tcp_maxrt, 40'000);
}

}  // namespace gridq::live
