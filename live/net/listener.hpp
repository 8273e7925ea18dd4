// The listening end of connections: admits known keys, and greets each peer.
#pragma once

#include <map>
#include <memory>

#include "live/net/endpoint.hpp"
#include "live/net/keys.hpp"
#include "live/system/loop.hpp"
#include "messages/link.hpp"

namespace zmq {
class context_t;
}

namespace gridq::live {

/// Who holds a key.
struct Identity {
  std::string name;
  Role role{};
  /// The user who runs the agent, on its own machine.
  bool is_owner = false;
};

/// One connection, from its greeting to its end.
struct Session {
  std::uint64_t number = 0;
  Identity identity;
};

class Listener {
 public:
  struct Events {
    std::function<void(const Session&)> on_open;
    std::function<void(const Session&, Envelope, std::string payload)> on_envelope;
    std::function<void(const Session&)> on_close;
    /// A connection was turned away or sent off, for lack of descriptors.
    std::function<void()> on_shortage;
  };

  /// A context can have one listener. Throws if an endpoint cannot be bound.
  Listener(Loop& loop, zmq::context_t& context, std::string name, const KeyPair& keys,
           const std::vector<Endpoint>& endpoints, Events events);
  ~Listener();

  void admit(const std::string& public_key, Identity identity);
  /// Forgets the keys of that name, and ends their sessions.
  void expel(const std::string& name, const std::string& reason);

  /// If it fails, `on_close` follows.
  void send(std::uint64_t session, const Envelope& envelope, std::string_view payload = {});
  /// The session has nothing to do but wait. If descriptors are short, its peer is told to hang up
  /// and call again, and `on_close` follows.
  void on_idle(std::uint64_t session);
  /// Ends a session whose peer has connected anew.
  void supersede(std::uint64_t session);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace gridq::live
