#include "live/net/dialer.hpp"

#include <fmt/core.h>

#include "live/net/socket.hpp"
#include "live/system/log.hpp"
#include "messages/codec.hpp"

namespace gridq::live {
namespace {

constexpr Duration shortest_redial{0.02};
constexpr Duration longest_redial{1};
constexpr Duration patience{4};
constexpr std::string_view peer_hung_up =
    "it hung up; it may have another key than expected, or be short of file descriptors";

}  // namespace

/// A new socket for each try, so that nothing queued for one connection reaches the next.
struct Dialer::Line {
  enum class Stage : std::uint8_t { calling, open, ending };

  explicit Line(Dialer& dialer)
      : socket(dialer.loop_, dialer.context_, zmq::socket_type::dealer,
               [&dialer](Parts& parts) {
                 dialer.receive(decode<Envelope>(parts[0].to_string()),
                                parts.size() > 1 ? parts[1].to_string() : "");
               }),
        monitor(dialer.loop_, dialer.context_, socket,
                ZMQ_EVENT_CLOSED | ZMQ_EVENT_DISCONNECTED | ZMQ_EVENT_HANDSHAKE_FAILED_AUTH,
                [&dialer](int event, int /*value*/) { dialer.on_event(event); }) {}

  Stage stage = Stage::calling;
  Socket socket;
  Monitor monitor;
};

Dialer::Dialer(Loop& loop, zmq::context_t& context, Call call, Events events)
    : loop_(loop),
      context_(context),
      call_(std::move(call)),
      events_(std::move(events)),
      timers_(loop) {
  timers_.after({}, [this] { start_round(); });
}

Dialer::~Dialer() {
  if (line_ && line_->stage == Line::Stage::open) {
    line_->socket.raw().set(zmq::sockopt::linger, 200);  // For its last words.
  }
}

void Dialer::start_round() {
  if (!needs_lookup(call_.endpoint)) {
    resolved_ = Resolved{call_.endpoint};
    dial_all();
    return;
  }
  // While the name server is slow or down, the addresses that it last gave are dialled.
  if (found_) {
    resolved_ = *std::exchange(found_, std::nullopt);
  }
  try {
    look_up();
  } catch (const std::system_error& error) {
    failure_ = {.reason = error.what(), .lacks_descriptors = true};
    end_round();
    return;
  }
  if (!resolved_.all().empty()) {
    dial_all();
  }
}

void Dialer::look_up() {
  if (lookup_) {
    return;
  }
  lookup_.emplace(loop_, call_.endpoint, [this](Resolved found) {
    lookup_.reset();
    if (resolved_.all().empty()) {
      resolved_ = std::move(found);
      dial_all();
    } else if (!found.all().empty()) {
      found_ = std::move(found);
    }
  });
}

void Dialer::dial_all() {
  tried_ = 0;
  failure_ = {resolved_.all().empty() ? to_text(call_.endpoint) + ": it has no address" : ""};
  try_next();
}

void Dialer::end_round() {
  pause_ =
      failure_.refused ? longest_redial : std::clamp(pause_ * 1.5, shortest_redial, longest_redial);
  timers_.after(pause_, [this] { start_round(); });
  events_.on_failure(failure_);
}

void Dialer::try_next() {
  if (tried_ == resolved_.all().size() || failure_.refused) {
    end_round();
    return;
  }
  try {
    open_line(resolved_.all()[tried_++]);
  } catch (const zmq::error_t& error) {
    line_.reset();
    failure_ = {.reason = error.what(), .lacks_descriptors = error.num() == EMFILE};
    end_round();
  }
}

void Dialer::open_line(const std::string& spelling) {
  pause_after_close_ = shortest_redial;
  line_ = std::make_unique<Line>(*this);
  zmq::socket_t& socket = line_->socket.raw();
  tune_connection(socket);
  socket.set(zmq::sockopt::reconnect_ivl, -1);
  socket.set(zmq::sockopt::ipv6, is_ipv6(spelling));
  socket.set(zmq::sockopt::curve_serverkey, call_.peer_key);
  socket.set(zmq::sockopt::curve_publickey, call_.own_keys.public_key);
  socket.set(zmq::sockopt::curve_secretkey, call_.own_keys.secret_key);
  socket.connect(spelling);
  line_->socket.send({encode(Envelope{Envelope::Kind::hello, call_.own_name, call_.version})});
  timers_.after(patience, [this] {
    if (line_->stage == Line::Stage::calling) {
      hang_up("no answer");
    }
  });
}

void Dialer::receive(std::optional<Envelope> envelope, std::string payload) {
  if (!envelope) {
    log::dropped(to_text(call_.endpoint));
    return;
  }
  if (line_->stage == Line::Stage::ending) {
    return;
  }
  if (envelope->kind == Envelope::Kind::refusal) {
    hang_up("refused: " + envelope->body, true);
  } else if (envelope->kind == Envelope::Kind::reset) {
    pause_after_close_ = envelope->body == reset_for_shortage ? longest_redial : shortest_redial;
    hang_up("reset");
  } else if (line_->stage == Line::Stage::open) {
    events_.on_envelope(std::move(*envelope), std::move(payload));
  } else if (envelope->kind == Envelope::Kind::hello) {
    line_->stage = Line::Stage::open;
    pause_ = {};
    events_.on_open();
  }
}

void Dialer::on_event(int event) {
  line_->socket.drain();  // What came before the end may say why.
  if (event == ZMQ_EVENT_HANDSHAKE_FAILED_AUTH) {
    hang_up("refused: the key is unknown there, or has been revoked", true);
  } else {
    hang_up(event == ZMQ_EVENT_CLOSED ? "nothing listens there" : std::string{peer_hung_up});
  }
}

void Dialer::hang_up(std::string cause, bool refused) {
  const Line::Stage stage = std::exchange(line_->stage, Line::Stage::ending);
  if (stage == Line::Stage::ending) {
    return;
  }
  timers_.cancel_all();
  // Later, because the line that is to be destroyed is in the middle of a call.
  timers_.after({}, [this, stage, refused, cause = std::move(cause)] {
    line_.reset();
    if (stage == Line::Stage::open) {
      failure_ = {};
      events_.on_close();
    }
    const std::string_view address = std::string_view{resolved_.all()[tried_ - 1]}.substr(6);
    failure_ = {fmt::format("{}{}{}: {}", failure_.reason, failure_.reason.empty() ? "" : "; ",
                            address, cause),
                refused, cause == peer_hung_up};
    if (stage == Line::Stage::open && !refused) {
      timers_.after(pause_after_close_, [this] { start_round(); });
    } else {
      try_next();
    }
  });
}

void Dialer::send(const Envelope& envelope, std::string_view payload) {
  if (!line_ || line_->stage != Line::Stage::open) {
    return;
  }
  const bool sent = payload.empty() ? line_->socket.send({encode(envelope)})
                                    : line_->socket.send({encode(envelope), payload});
  if (!sent) {
    hang_up("it takes no more");
  }
}

}  // namespace gridq::live
