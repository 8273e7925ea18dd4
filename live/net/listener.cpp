#include "live/net/listener.hpp"

#include <array>

#include "live/net/descriptor_budget.hpp"
#include "live/net/socket.hpp"
#include "live/system/log.hpp"
#include "messages/codec.hpp"

namespace gridq::live {

struct Listener::State {
  struct Connection {
    Session session;
    std::string route;
    std::string key;
    int descriptor = -1;
    bool broken = false;
  };

  State(Loop& loop, zmq::context_t& context, std::string own_name, Events handlers)
      : name(std::move(own_name)),
        events(std::move(handlers)),
        timers(loop),
        gate(loop, context, zmq::socket_type::rep, [this](Parts& parts) { judge_key(parts); }),
        socket(loop, context, zmq::socket_type::router, [this](Parts& parts) { receive(parts); }),
        monitor(
            loop, context, socket,
            ZMQ_EVENT_DISCONNECTED | ZMQ_EVENT_HANDSHAKE_FAILED_PROTOCOL | ZMQ_EVENT_ACCEPT_FAILED,
            [this](int event, int value) { on_event(event, value); }) {}

  /// Answers a request of ZeroMQ's authentication protocol (RFC 27).
  void judge_key(const Parts& request) {
    enum Part : std::size_t { id = 1, address = 3, client_key = 6 };
    std::array<char, 41> key{};
    if (request.size() > client_key && request[client_key].size() == 32) {
      ::zmq_z85_encode(key.data(), request[client_key].data<std::uint8_t>(), 32);
    }
    const bool known = admitted.contains(key.data());
    if (!known) {
      log::warn("refused the unknown key {} from {}", key.data(),
                request[address].to_string_view());
    }
    gate.send({"1.0", request[id].to_string_view(), known ? "200" : "400", "", key.data(), ""});
  }

  void on_event(int event, int descriptor) {
    if (event == ZMQ_EVENT_ACCEPT_FAILED) {
      events.on_shortage();
      return;
    }
    if (event != ZMQ_EVENT_DISCONNECTED) {
      log::warn("refused a peer that has a wrong key for {}, or does not speak CURVE", name);
      return;
    }
    close_if([&](const Connection& connection) { return connection.descriptor == descriptor; });
  }

  void close_if(const std::function<bool(const Connection&)>& condition) {
    std::vector<std::uint64_t> ended;
    for (const auto& [number, connection] : connections) {
      if (condition(connection)) {
        ended.push_back(number);
      }
    }
    for (const std::uint64_t number : ended) {
      close(number);
    }
  }

  void close(std::uint64_t number) {
    if (const auto closed = connections.extract(number)) {
      numbers.erase(closed.mapped().route);
      events.on_close(closed.mapped().session);
    }
  }

  void receive(Parts& parts) {
    std::optional<Envelope> envelope =
        parts.size() >= 2 ? decode<Envelope>(parts[1].to_string()) : std::nullopt;
    if (!envelope) {
      log::dropped("a peer");
      return;
    }
    const std::string route = parts[0].to_string();
    const std::string key = parts[1].gets("User-Id");
    if (envelope->kind == Envelope::Kind::hello) {
      greet({.route = route, .key = key, .descriptor = parts[1].get(ZMQ_SRCFD)}, *envelope);
      return;
    }
    // A peer can choose its routing id, so the key decides whose message this is.
    const auto number = numbers.find(route);
    if (number == numbers.end() || connections.at(number->second).key != key) {
      socket.send({route, encode(Envelope{Envelope::Kind::reset})});
      return;
    }
    const Session session = connections.at(number->second).session;
    parts[1].rebuild();  // An order can be tens of megabytes, and the envelope has its own copy.
    events.on_envelope(session, std::move(*envelope), parts.size() > 2 ? parts[2].to_string() : "");
  }

  std::string objection(const std::string& key, const Envelope& hello) const {
    const auto holder = admitted.find(key);
    if (holder == admitted.end()) {
      return "its key has been revoked";
    }
    if (hello.version != protocol_version) {
      return fmt::format(
          "{} speaks protocol version {} and {} speaks version {}; upgrade the older",
          holder->second.name, hello.version, name, protocol_version);
    }
    if (hello.body != holder->second.name) {
      return fmt::format(R"(it calls itself "{}" but has the key of "{}")", hello.body,
                         holder->second.name);
    }
    return {};
  }

  void refuse(const std::string& route, const std::string& reason) {
    socket.send({route, encode(Envelope{Envelope::Kind::refusal, reason, protocol_version})});
  }

  void greet(Connection connection, const Envelope& hello) {
    monitor.drain();  // Its descriptor may be that of a connection which has just ended.
    if (const std::string reason = objection(connection.key, hello); !reason.empty()) {
      log::warn("refused a peer: {}", reason);
      refuse(connection.route, reason);
      return;
    }
    if (numbers.contains(connection.route) ||
        !socket.send(
            {connection.route, encode(Envelope{Envelope::Kind::hello, name, protocol_version})})) {
      return;
    }
    const Session session{++sessions, admitted.at(connection.key)};
    connection.session = session;
    numbers[connection.route] = session.number;
    connections[session.number] = std::move(connection);
    events.on_open(session);
  }

  void bind(const Endpoint& endpoint) {
    std::string cause = "the name has no address";
    bool bound = false;
    for (const std::string& spelling :
         bindings.emplace_back(Resolved::for_listening(endpoint)).all()) {
      try {
        socket.raw().set(zmq::sockopt::ipv6, is_ipv6(spelling));
        socket.raw().bind(spelling);
        bound = true;
      } catch (const zmq::error_t& error) {
        cause = error.what();
        if (error.num() == EADDRINUSE) {
          bound = false;  // Some of the peers that dial would reach another program.
          break;
        }
      }
    }
    if (!bound) {
      throw std::runtime_error(
          fmt::format("{} cannot listen on {}: {}", name, to_text(endpoint), cause));
    }
  }

  std::string name;
  Events events;
  std::map<std::string, Identity> admitted;
  std::map<std::uint64_t, Connection> connections;
  std::map<std::string, std::uint64_t> numbers;
  std::uint64_t sessions = 0;
  std::vector<Resolved> bindings;
  Timers timers;
  Socket gate;
  Socket socket;
  Monitor monitor;
};

Listener::Listener(Loop& loop, zmq::context_t& context, std::string name, const KeyPair& keys,
                   const std::vector<Endpoint>& endpoints, Events events)
    : state_(std::make_unique<State>(loop, context, std::move(name), std::move(events))) {
  keep_descriptors_in_reserve();
  // First, because with no handler bound CURVE admits every key.
  state_->gate.raw().bind("inproc://zeromq.zap.01");
  state_->gate.drain();

  zmq::socket_t& socket = state_->socket.raw();
  tune_connection(socket);
  socket.set(zmq::sockopt::linger, 200);
  socket.set(zmq::sockopt::router_mandatory, true);
  socket.set(zmq::sockopt::curve_server, true);
  socket.set(zmq::sockopt::curve_secretkey, keys.secret_key);
  for (const Endpoint& endpoint : endpoints) {
    state_->bind(endpoint);
  }
  state_->socket.drain();
}

Listener::~Listener() = default;

void Listener::admit(const std::string& public_key, Identity identity) {
  state_->admitted[public_key] = std::move(identity);
}

void Listener::expel(const std::string& name, const std::string& reason) {
  const auto is_named = [&](const Identity& identity) {
    return identity.name == name && !identity.is_owner;
  };
  std::erase_if(state_->admitted, [&](const auto& entry) { return is_named(entry.second); });
  state_->close_if([&](const State::Connection& connection) {
    if (is_named(connection.session.identity)) {
      state_->refuse(connection.route, reason);
    }
    return is_named(connection.session.identity);
  });
}

void Listener::send(std::uint64_t session, const Envelope& envelope, std::string_view payload) {
  const auto found = state_->connections.find(session);
  if (found == state_->connections.end() || found->second.broken) {
    return;
  }
  const std::string& route = found->second.route;
  const bool sent = payload.empty() ? state_->socket.send({route, encode(envelope)})
                                    : state_->socket.send({route, encode(envelope), payload});
  if (!sent) {
    found->second.broken = true;
    state_->timers.after({}, [this, session] { state_->close(session); });
  }
}

void Listener::on_idle(std::uint64_t session) {
  const auto found = state_->connections.find(session);
  if (found == state_->connections.end() || !is_near_reserve(found->second.descriptor)) {
    return;
  }
  send(session, {Envelope::Kind::reset, std::string{reset_for_shortage}});
  found->second.broken = true;
  state_->events.on_shortage();
}

void Listener::supersede(std::uint64_t session) {
  if (const auto old = state_->connections.find(session); old != state_->connections.end()) {
    // If it is still there, a reset would have the two evict each other for ever.
    state_->refuse(old->second.route, "another agent with the same key has connected");
    state_->close(session);
  }
}

}  // namespace gridq::live
