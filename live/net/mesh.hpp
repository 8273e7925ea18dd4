// A live agent's links: one connection to each neighbour, whichever of the two dialled.
#pragma once

#include "live/net/credit_window.hpp"
#include "live/net/dialer.hpp"
#include "live/net/listener.hpp"

namespace gridq::live {

struct Neighbour {
  std::string name;
  Role role{};
  std::string public_key;
  /// Set if this agent is the one that dials.
  std::optional<Endpoint> endpoint;
  Bandwidth cap = unlimited;
};

class Mesh final : public Links {
 public:
  struct Setup {
    std::string name;
    KeyPair keys;
    std::vector<Endpoint> listens_on;
    Bytes chunk;
  };

  struct Events {
    /// A client's request. Only brokers admit clients.
    std::function<void(const Session&, const std::string& request)> on_request;
    std::function<void(const Session&)> on_client_gone;
    /// A neighbour has said that dialling again will not help.
    std::function<void(const std::string& reason)> on_refused;
    /// After each frame that the agent has taken.
    std::function<void()> on_activity;
    /// `trouble` has something to say.
    std::function<void()> on_trouble;
  };

  Mesh(Loop& loop, Setup setup, Events events);
  ~Mesh() override;

  /// Before the loop runs.
  void attach(Agent& agent) { agent_ = &agent; }
  void add(const Neighbour& neighbour);
  void admit_client(const std::string& public_key, Identity identity);
  void expel(const std::string& name);
  void reply(std::uint64_t session, std::string reply);
  /// See `Listener::on_idle`.
  void on_client_idle(std::uint64_t session) { listener_->on_idle(session); }
  /// Says so if it has lately lacked descriptors.
  std::string trouble() const;

  bool ready(AgentId neighbour) override;
  void send(AgentId neighbour, Frame frame) override;
  Bandwidth rate(AgentId neighbour) const override { return links_.at(neighbour).window.rate(); }
  Role role_of(AgentId neighbour) const override { return links_.at(neighbour).neighbour.role; }

 private:
  struct Link {
    Neighbour neighbour;
    CreditWindow window;
    std::unique_ptr<Dialer> dialer;
    std::uint64_t session = 0;
    bool up = false;
    Bytes received;
    bool credit_due = false;
    bool pacing = false;
    std::string last_failure;
  };

  Listener::Events listener_events();
  Dialer::Events dialer_events(Link& link);
  Link* link_of(const Session& session);
  void on_shortage();
  void set_up(Link& link, bool up);
  void receive(Link& link, Envelope envelope, std::string payload);
  void post(Link& link, const Envelope& envelope, std::string_view payload = {});

  Loop& loop_;
  Setup setup_;
  Events events_;
  Agent* agent_ = nullptr;
  std::unique_ptr<zmq::context_t> context_;
  std::unique_ptr<Listener> listener_;
  std::map<AgentId, Link> links_;
  Time short_until_;
};

}  // namespace gridq::live
