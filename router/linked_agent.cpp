#include "agents/net/node.hpp"

#include <fmt/core.h>

#include "messages/codec.hpp"

namespace gridq {
namespace {

/// Keeps a packet of dispatches, each with its environment, well below the limit on frames.
constexpr std::size_t most_batched = 32;

}  // namespace

Node::Node(Surroundings surroundings, Spool* spool)
    : settings_(std::move(surroundings.settings)),
      sharings_(surroundings.sharings),
      clock_(surroundings.clock),
      links_(surroundings.links),
      spool_(spool),
      id_(agent_id(settings_.name)),
      flush_(clock_, [this] {
        for (Peer* peer : unflushed_) {
          flush(*peer);
        }
        unflushed_.clear();
      }) {}

Random Node::random_for(std::string_view purpose) const {
  return Random{settings_.seed, fmt::format("{}/{}", settings_.name, purpose)};
}

Outlet* Node::outlet(AgentId neighbour) {
  const auto found = outlets_.find(neighbour);
  return found == outlets_.end() ? nullptr : found->second.get();
}

std::vector<AgentId> Node::neighbours() const {
  std::vector<AgentId> up;
  for (const auto& [neighbour, outlet] : outlets_) {
    if (outlet->up()) {
      up.push_back(neighbour);
    }
  }
  return up;
}

ClassQueue Node::queue_for(AgentId neighbour) {
  // A resource's `scheduler` is about its cores.
  const Allocation allocation =
      settings_.role == Role::router ? settings_.allocation : Allocation::provisioning;
  const Random random = random_for(fmt::format("{}", static_cast<std::uint64_t>(neighbour)));
  ClassQueue queue{settings_.classes, allocation, make_sharing(allocation, random, neighbour)};
  if (!loaded_.tables.empty()) {
    queue.sharing().load(loaded_.tables[table_name(neighbour)]);
  }
  return queue;
}

std::unique_ptr<Sharing> Node::make_sharing(Allocation allocation, Random random,
                                            std::optional<AgentId> neighbour) const {
  return sharings_.make(settings_.policy.sharing, {settings_, allocation, random, neighbour});
}

void Node::set_classes(Classes classes) {
  for (const auto& [neighbour, outlet] : outlets_) {
    outlet->sharing().save(loaded_.tables[table_name(neighbour)]);
  }
  settings_.classes = std::move(classes);
  for (const auto& [neighbour, outlet] : outlets_) {
    outlet->replace(queue_for(neighbour));
  }
}

void Node::on_link_up(AgentId neighbour) {
  // An outlet outlives an outage, and with it what its policy has learned.
  std::unique_ptr<Outlet>& outlet = outlets_[neighbour];
  if (!outlet) {
    outlet = std::make_unique<Outlet>(neighbour, queue_for(neighbour), clock_, links_, spool_);
  }
  outlet->set_up(true);
  on_neighbour(neighbour, true);
}

void Node::on_link_down(AgentId neighbour) {
  if (Outlet* const link = outlet(neighbour)) {
    link->set_up(false);
    on_neighbour(neighbour, false);
  }
}

void Node::on_link_ready(AgentId neighbour) {
  if (Outlet* const link = outlet(neighbour)) {
    link->drain();
  }
}

std::string Node::table_name(AgentId neighbour) const {
  const std::shared_ptr<const AgentNames>& names = settings_.agent_names;
  // An id is a digest of a name, so it serves as well for an agent that the config lacks.
  return names && names->contains(neighbour)
             ? "link " + names->at(neighbour)
             : fmt::format("link #{:016x}", static_cast<std::uint64_t>(neighbour));
}

std::string Node::save_learned() const {
  Learned learned{settings_.name, loaded_.tables};
  for (const auto& [neighbour, outlet] : outlets_) {
    outlet->sharing().save(learned.tables[table_name(neighbour)]);
  }
  save_tables(learned);
  std::erase_if(learned.tables, [](const auto& named) { return named.second.empty(); });
  return to_text(learned);
}

void Node::load_learned(std::string_view text) {
  loaded_ = parse_learned(text);
  for (const auto& [neighbour, outlet] : outlets_) {
    outlet->sharing().load(loaded_.tables[table_name(neighbour)]);
  }
  load_tables(loaded_);
}

bool Node::may_pass(AgentId neighbour, const Packet& packet) const {
  const std::size_t hop = packet.hop;
  const bool on_path = hop >= 1 && hop < packet.path.size() && packet.path[hop] == id_ &&
                       packet.path[hop - 1] == neighbour;
  return on_path && (hop + 1 == packet.path.size() || settings_.role == Role::router) &&
         (hop == 1 || links_.role_of(neighbour) == Role::router);
}

void Node::on_frame(AgentId neighbour, Frame frame) {
  std::optional<Packet> packet = decode<Packet>(frame.packet);
  if (!packet || !may_pass(neighbour, *packet)) {
    ++refused_frames_;
  } else if (const Chunk* chunk = std::get_if<Chunk>(&packet->content)) {
    take(Parcel{std::move(packet->path), packet->hop, *chunk, std::move(frame.payload),
                now() + chunk->time_left});
  } else if (std::holds_alternative<Control>(packet->content)) {
    take(std::move(*packet));
  }
}

void Node::take(Parcel parcel) {
  if (parcel.hop + 1U == parcel.path.size()) {
    on_chunk(parcel.path.front(), parcel.chunk, parcel.payload);
  } else if (Outlet* const next = outlet(parcel.path[++parcel.hop])) {
    next->push(std::move(parcel));
  }
}

void Node::take(Packet packet) {
  const Control& control = std::get<Control>(packet.content);
  const bool arrived = packet.hop + 1U == packet.path.size();
  Outlet* const previous = outlet(packet.path[packet.hop - 1]);
  Outlet* const next = arrived ? nullptr : outlet(packet.path[packet.hop + 1]);
  for (const Notice& notice : control.notices) {
    // The job's input left by one link and its output by the other.
    for (Outlet* const link : {previous, next}) {
      if (link != nullptr) {
        link->on_notice(notice);
      }
    }
    on_notice(notice);
  }
  if (arrived) {
    deliver(packet.path, control);
  } else if (next != nullptr) {
    ++packet.hop;
    next->push(std::move(packet));
  }
}

void Node::deliver(const Path& path, const Control& control) {
  if (control.body.empty()) {
    return;
  }
  std::optional<Batch> batch = decode<Batch>(control.body);
  if (!batch || control.narrowest <= Bandwidth{}) {
    ++refused_frames_;
    return;
  }
  peers_[path.front()].rate = control.narrowest;
  for (Message& message : batch->messages) {
    const Advert* const advert = std::get_if<Advert>(&message);
    if (advert != nullptr && !may_advertise(path, *advert)) {
      ++refused_frames_;
    } else {
      on_message(path, std::move(message));
    }
  }
}

bool Node::may_advertise(const Path& path, const Advert& advert) const {
  const bool own = agent_id(advert.name) == path.front();
  return path.size() == 2 && links_.role_of(path.front()) == (own ? advert.role : Role::router);
}

const Path& Node::path_to(AgentId peer) const {
  static const Path none;
  const auto found = peers_.find(peer);
  return found == peers_.end() ? none : found->second.path;
}

Bandwidth Node::rate_from(AgentId peer) const {
  const auto found = peers_.find(peer);
  return found == peers_.end() ? unlimited : found->second.rate;
}

void Node::set_path(AgentId peer, Path path) {
  Peer& to = peers_[peer];
  to.path = std::move(path);
  if (Outlet* const link = first_link(to);
      link != nullptr && std::ranges::count(to.links, link) == 0) {
    to.links.push_back(link);
  }
}

Advert Node::next_advert() {
  return {.name = settings_.name,
          .role = settings_.role,
          .incarnation = settings_.incarnation,
          .sequence = ++adverts_};
}

void Node::tell_neighbour(AgentId neighbour, const Batch& batch) {
  if (Outlet* const link = outlet(neighbour)) {
    link->push(Packet{{id_, neighbour}, 1, Control{.body = encode(batch)}});
  }
}

Node::Peer& Node::open_batch(AgentId peer) {
  Peer& to = peers_[peer];
  if (to.batch.messages.size() >= most_batched) {
    flush(to);
  }
  if (to.batch.messages.empty() && to.notices.empty()) {
    unflushed_.push_back(&to);
    flush_.ring_soon();
  }
  return to;
}

void Node::send(AgentId peer, Message message) {
  open_batch(peer).batch.messages.push_back(std::move(message));
}

void Node::notify(AgentId peer, const Notice& notice) {
  Peer& to = open_batch(peer);
  to.notices.push_back(notice);
  if (Outlet* const link = first_link(to)) {
    link->on_notice(notice);
  }
}

void Node::send(AgentId peer, const Chunk& chunk, Bytes size, Time deadline) {
  Peer& to = peers_[peer];
  flush(to);  // A chunk must not arrive before the message that announces it.
  if (Outlet* const link = first_link(to)) {
    link->push(Parcel{to.path, 1, chunk, {.size = size}, deadline});
  }
}

void Node::drop_chunks(AgentId peer, Ticket ticket) {
  for (Outlet* const link : peers_[peer].links) {
    link->on_notice({ticket, Notice::Kind::withdrawn});
  }
}

Outlet* Node::first_link(const Peer& peer) {
  return peer.path.empty() ? nullptr : outlet(peer.path[1]);
}

void Node::flush(Peer& peer) {
  if (peer.batch.messages.empty() && peer.notices.empty()) {
    return;
  }
  if (Outlet* const link = first_link(peer)) {
    std::string body = peer.batch.messages.empty() ? std::string{} : encode(peer.batch);
    link->push(Packet{peer.path, 1, Control{std::move(body), std::move(peer.notices)}});
  }
  peer.batch.messages.clear();
  peer.notices.clear();
}

}  // namespace gridq
