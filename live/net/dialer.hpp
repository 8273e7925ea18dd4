// The dialling end of a connection. It tries each address of its peer in turn, for ever.
#pragma once

#include <memory>

#include "live/net/keys.hpp"
#include "live/net/lookup.hpp"
#include "messages/link.hpp"

namespace zmq {
class context_t;
}

namespace gridq::live {

class Dialer {
 public:
  struct Call {
    std::string own_name;
    KeyPair own_keys;
    Endpoint endpoint;
    std::string peer_key;
    std::uint32_t version = protocol_version;
  };

  struct Failure {
    /// Each address tried, and what became of it.
    std::string reason;
    /// The peer answered, and said no.
    bool refused = false;
    /// The peer is there, but hung up, as it does when it has no room.
    bool turned_away = false;
    bool lacks_descriptors = false;
  };

  struct Events {
    std::function<void()> on_open;
    std::function<void(Envelope, std::string payload)> on_envelope;
    std::function<void()> on_close;
    /// After each round in which no address led to a connection.
    std::function<void(const Failure&)> on_failure;
  };

  Dialer(Loop& loop, zmq::context_t& context, Call call, Events events);
  ~Dialer();

  /// If it fails, `on_close` follows.
  void send(const Envelope& envelope, std::string_view payload = {});

 private:
  struct Line;

  void start_round();
  void look_up();
  void dial_all();
  void try_next();
  void end_round();
  void open_line(const std::string& spelling);
  void receive(std::optional<Envelope> envelope, std::string payload);
  void on_event(int event);
  void hang_up(std::string cause, bool refused = false);

  Loop& loop_;
  zmq::context_t& context_;
  Call call_;
  Events events_;
  Timers timers_;
  Resolved resolved_;
  std::optional<Lookup> lookup_;
  /// The latest answer, until the next round takes it.
  std::optional<Resolved> found_;
  std::size_t tried_ = 0;
  Failure failure_;
  Duration pause_;
  Duration pause_after_close_;
  std::unique_ptr<Line> line_;
};

}  // namespace gridq::live
