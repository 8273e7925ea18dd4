#include "live/broker/admissions.hpp"

#include "agents/config/grid_config.hpp"
#include "base/strings.hpp"
#include "live/system/log.hpp"

namespace gridq::live {

Admissions::Admissions(Broker& broker, SqliteJournal& journal, Mesh& mesh,
                       const std::vector<Admission>& configured,
                       const std::vector<Neighbour>& neighbours)
    : broker_(broker), journal_(journal), mesh_(mesh) {
  for (const Admission& peer : configured) {
    peers_[peer.name] = peer;
  }
  for (const Admission& stored : journal_.peers()) {
    if (const auto listed = peers_.find(stored.name); listed != peers_.end()) {
      // It is the key that was revoked: with a new one, the agent is welcome again.
      listed->second.revoked = stored.revoked && stored.key == listed->second.key;
      listed->second.drained = stored.drained;
    } else if (stored.invited) {
      connect_invited(peers_[stored.name] = stored);
    }
  }
  for (const Neighbour& neighbour : neighbours) {
    if (!peers_.at(neighbour.name).revoked) {
      mesh_.add(neighbour);
    }
  }
  for (const auto& [name, peer] : peers_) {
    apply(peer);
  }
}

void Admissions::connect_invited(const Admission& peer) {
  if (peer.revoked) {
    return;
  }
  if (peer.role == Role::client) {
    mesh_.admit_client(peer.key, {peer.name, Role::client});
  } else {
    mesh_.add({peer.name, peer.role, peer.key});
  }
}

void Admissions::apply(const Admission& peer) {
  if (peer.role == Role::resource) {
    broker_.set_drained(peer.name, peer.drained || peer.revoked);
  }
}

Admission& Admissions::peer_named(const std::string& name) {
  if (const auto found = peers_.find(name); found != peers_.end()) {
    return found->second;
  }
  std::vector<std::string> names;
  names.reserve(peers_.size());
  for (const auto& [known, peer] : peers_) {
    names.push_back(known);
  }
  throw InputError(fmt::format(R"(nobody is named "{}"; {})", name, suggest(name, names)));
}

void Admissions::admit(const Admit& admit) {
  if (!is_agent_name(admit.name) || !is_key(admit.key) || admit.role < Role::resource) {
    throw InputError(
        "invite a resource or a client, with a name of up to 64 letters, digits, - and _");
  }
  const auto known = peers_.find(admit.name);
  if (known != peers_.end() && known->second.key == admit.key) {
    return;
  }
  const bool invited_before = known != peers_.end() && known->second.invited;
  const bool is_of_pool = std::ranges::any_of(broker_.pools().all(), [&](const Pool& pool) {
    const std::string& name = pool.settings.name;
    return admit.name == name || (admit.name.starts_with(name + '-') &&
                                  parse_number<unsigned>(admit.name.substr(name.size() + 1)));
  });
  if (admit.name == broker_.settings().name || is_of_pool ||
      (known != peers_.end() && !invited_before)) {
    throw InputError(
        fmt::format(R"(the config has an agent "{}"; choose another name)", admit.name));
  }
  if (invited_before && !known->second.revoked) {
    throw InputError(fmt::format(
        R"("{0}" has been invited; for a new key, `gridq revoke {0}` first)", admit.name));
  }
  const Admission& peer = peers_[admit.name] = {admit.name, admit.role, admit.key, true};
  journal_.save(peer);
  connect_invited(peer);
  apply(peer);
  log::info("invited {} {}", gridq::to_text(peer.role), peer.name);
}

void Admissions::revoke(const std::string& name) {
  if (broker_.pools().revoke(name)) {
    return;
  }
  Admission& peer = peer_named(name);
  peer.revoked = true;
  journal_.save(peer);
  mesh_.expel(name);
  apply(peer);
  if (peer.role == Role::resource) {
    broker_.evict(name);
  }
  log::info("revoked the key of {}", name);
}

void Admissions::check_busy_are_admitted() const {
  for (const ResourceState& resource : broker_.roster().resources()) {
    if (resource.has_attempts() && resource.pool.empty() && !peers_.contains(resource.name)) {
      throw InputError(
          fmt::format("the resource {0} is gone from it, and has tasks; `gridq drain {0}` and let "
                      "them end first",
                      resource.name));
    }
  }
}

void Admissions::drain(const std::string& name, bool drained) {
  if (broker_.pools().set_drained(name, drained)) {
    return;
  }
  Admission& peer = peer_named(name);
  if (peer.role != Role::resource) {
    throw InputError(
        fmt::format("{} is a {}; only a resource can be drained", name, gridq::to_text(peer.role)));
  }
  peer.drained = drained;
  journal_.save(peer);
  apply(peer);
}

}  // namespace gridq::live
