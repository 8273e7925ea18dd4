#include "live/net/mesh.hpp"

#include <zmq.hpp>

#include "agents/config/settings.hpp"
#include "live/net/descriptor_budget.hpp"
#include "live/system/log.hpp"

namespace gridq::live {

Mesh::Mesh(Loop& loop, Setup setup, Events events)
    : loop_(loop),
      setup_(std::move(setup)),
      events_(std::move(events)),
      context_(std::make_unique<zmq::context_t>(1, 4096)) {
  if (!setup_.listens_on.empty()) {
    listener_ = std::make_unique<Listener>(loop, *context_, setup_.name, setup_.keys,
                                           setup_.listens_on, listener_events());
  }
}

Mesh::~Mesh() = default;

Listener::Events Mesh::listener_events() {
  const auto on_open = [this](const Session& session) {
    if (session.identity.role == Role::client) {
      return;
    }
    // The neighbour may have restarted before its old connection was seen to end.
    Link& link = links_.at(agent_id(session.identity.name));
    listener_->supersede(link.session);
    link.session = session.number;
    set_up(link, true);
  };
  const auto on_envelope = [this](const Session& session, Envelope envelope, std::string payload) {
    if (Link* const link = link_of(session)) {
      receive(*link, std::move(envelope), std::move(payload));
    } else if (session.identity.role == Role::client && envelope.kind == Envelope::Kind::request) {
      events_.on_request(session, envelope.body);
    }
  };
  const auto on_close = [this](const Session& session) {
    if (Link* const link = link_of(session)) {
      set_up(*link, false);
    } else if (session.identity.role == Role::client) {
      events_.on_client_gone(session);
    }
  };
  return {on_open, on_envelope, on_close, [this] { on_shortage(); }};
}

void Mesh::on_shortage() {
  constexpr Duration remembered{5};
  if (std::exchange(short_until_, loop_.now() + remembered) <= loop_.now()) {
    log::warn("{}", trouble());
    events_.on_trouble();
  }
}

std::string Mesh::trouble() const {
  if (short_until_ <= loop_.now()) {
    return {};
  }
  return fmt::format(
      "short of file descriptors, so connections wait; raise its limit of {} open files",
      descriptor_limit());
}

Dialer::Events Mesh::dialer_events(Link& link) {
  const auto on_failure = [this, &link](const Dialer::Failure& failure) {
    const std::string reason =
        fmt::format("cannot reach {} ({})", link.neighbour.name, failure.reason);
    if (std::exchange(link.last_failure, reason) != reason) {
      log::warn("{}", reason);
    }
    if (failure.lacks_descriptors) {
      on_shortage();
    }
    if (failure.refused) {
      events_.on_refused(reason);
    }
  };
  return {[this, &link] { set_up(link, true); },
          [this, &link](Envelope envelope, std::string payload) {
            receive(link, std::move(envelope), std::move(payload));
          },
          [this, &link] { set_up(link, false); }, on_failure};
}

Mesh::Link* Mesh::link_of(const Session& session) {
  const auto link = links_.find(agent_id(session.identity.name));
  return link != links_.end() && link->second.session == session.number ? &link->second : nullptr;
}

void Mesh::add(const Neighbour& neighbour) {
  const CreditWindow window{setup_.chunk, neighbour.cap};
  Link& link = links_.try_emplace(agent_id(neighbour.name), Link{neighbour, window}).first->second;
  if (neighbour.endpoint) {
    link.dialer = std::make_unique<Dialer>(
        loop_, *context_,
        Dialer::Call{setup_.name, setup_.keys, *neighbour.endpoint, neighbour.public_key},
        dialer_events(link));
  } else {
    listener_->admit(neighbour.public_key, {neighbour.name, neighbour.role});
  }
}

void Mesh::admit_client(const std::string& public_key, Identity identity) {
  listener_->admit(public_key, std::move(identity));
}

void Mesh::expel(const std::string& name) {
  listener_->expel(name, "its key has been revoked");
  if (const auto link = links_.find(agent_id(name)); link != links_.end()) {
    link->second.dialer.reset();
    set_up(link->second, false);
  }
}

void Mesh::reply(std::uint64_t session, std::string reply) {
  listener_->send(session, {Envelope::Kind::reply, std::move(reply)});
}

void Mesh::set_up(Link& link, bool up) {
  if (std::exchange(link.up, up) == up) {
    return;
  }
  link.window = {setup_.chunk, link.neighbour.cap};
  link.received = {};
  link.last_failure.clear();
  log::info("the link to {} {} is {}", gridq::to_text(link.neighbour.role), link.neighbour.name,
            up ? "up" : "down");
  const AgentId id = agent_id(link.neighbour.name);
  up ? agent_->on_link_up(id) : agent_->on_link_down(id);
}

void Mesh::receive(Link& link, Envelope envelope, std::string payload) {
  const AgentId id = agent_id(link.neighbour.name);
  if (envelope.kind == Envelope::Kind::credit) {
    link.window.on_credit(envelope.received, loop_.now());
    agent_->on_link_ready(id);
  } else if (envelope.kind == Envelope::Kind::packet) {
    const Bytes size{payload.size()};
    link.received += size;
    if (size > Bytes{} && !std::exchange(link.credit_due, true)) {
      loop_.soon([this, &link] {
        link.credit_due = false;
        post(link, {.kind = Envelope::Kind::credit, .received = link.received});
      });
    }
    agent_->on_frame(id, {std::move(envelope.body), {size, std::move(payload)}});
    events_.on_activity();
  }
}

bool Mesh::ready(AgentId neighbour) {
  Link& link = links_.at(neighbour);
  if (link.window.paced_until() <= loop_.now()) {
    return link.window.has_room();
  }
  if (!std::exchange(link.pacing, true)) {
    loop_.at(link.window.paced_until(), [this, &link, neighbour] {
      link.pacing = false;
      agent_->on_link_ready(neighbour);
    });
  }
  return false;
}

void Mesh::send(AgentId neighbour, Frame frame) {
  Link& link = links_.at(neighbour);
  const std::string& payload = frame.payload.bytes;
  if (!payload.empty()) {
    link.window.on_sent(Bytes{payload.size()}, loop_.now());
  }
  post(link, {Envelope::Kind::packet, std::move(frame.packet)}, payload);
}

void Mesh::post(Link& link, const Envelope& envelope, std::string_view payload) {
  if (link.dialer) {
    link.dialer->send(envelope, payload);
  } else if (link.up) {
    listener_->send(link.session, envelope, payload);
  }
}

}  // namespace gridq::live
