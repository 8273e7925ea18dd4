#include "router/linked_agent.hpp"

#include <fmt/core.h>

#include "messages/codec.hpp"

namespace gridq {
namespace {

/// Keeps a packet of dispatches, each with its environment, well below the limit on frames.
constexpr std::size_t most_batched = 32;

}  // namespace

LinkedAgent::LinkedAgent(AgentContext context, Spool* spool)
    : settings_(std::move(context.settings)),
      sharings_(context.sharings),
      clock_(context.clock),
      links_(context.links),
      spool_(spool),
      id_(agent_id(settings_.name)),
      flush_(clock_, [this] {
        for (Destination* peer : unflushed_) {
          flush(*peer);
        }
        unflushed_.clear();
      }) {}

Random LinkedAgent::random_for(std::string_view purpose) const {
  return Random{settings_.seed, fmt::format("{}/{}", settings_.name, purpose)};
}

LinkSender* LinkedAgent::sender(AgentId neighbour) {
  const auto found = senders_.find(neighbour);
  return found == senders_.end() ? nullptr : found->second.get();
}

std::vector<AgentId> LinkedAgent::neighbours() const {
  std::vector<AgentId> up;
  for (const auto& [neighbour, sender] : senders_) {
    if (sender->up()) {
      up.push_back(neighbour);
    }
  }
  return up;
}

ClassQueue LinkedAgent::queue_for(AgentId neighbour) {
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

std::unique_ptr<Sharing> LinkedAgent::make_sharing(Allocation allocation, Random random,
                                                   std::optional<AgentId> neighbour) const {
  return sharings_.make(settings_.policy.sharing, {settings_, allocation, random, neighbour});
}

void LinkedAgent::set_classes(Classes classes) {
  for (const auto& [neighbour, sender] : senders_) {
    sender->sharing().save(loaded_.tables[table_name(neighbour)]);
  }
  settings_.classes = std::move(classes);
  for (const auto& [neighbour, sender] : senders_) {
    sender->replace(queue_for(neighbour));
  }
}

void LinkedAgent::on_link_up(AgentId neighbour) {
  // An sender outlives an outage, and with it what its policy has learned.
  std::unique_ptr<LinkSender>& sender = senders_[neighbour];
  if (!sender) {
    sender = std::make_unique<LinkSender>(neighbour, queue_for(neighbour), clock_, links_, spool_);
  }
  sender->set_up(true);
  on_neighbour(neighbour, true);
}

void LinkedAgent::on_link_down(AgentId neighbour) {
  if (LinkSender* const link = sender(neighbour)) {
    link->set_up(false);
    on_neighbour(neighbour, false);
  }
}

void LinkedAgent::on_link_ready(AgentId neighbour) {
  if (LinkSender* const link = sender(neighbour)) {
    link->drain();
  }
}

std::string LinkedAgent::table_name(AgentId neighbour) const {
  const std::shared_ptr<const AgentNames>& names = settings_.agent_names;
  // An id is a digest of a name, so it serves as well for an agent that the config lacks.
  return names && names->contains(neighbour)
             ? "link " + names->at(neighbour)
             : fmt::format("link #{:016x}", static_cast<std::uint64_t>(neighbour));
}

std::string LinkedAgent::save_learned() const {
  Learned learned{settings_.name, loaded_.tables};
  for (const auto& [neighbour, sender] : senders_) {
    sender->sharing().save(learned.tables[table_name(neighbour)]);
  }
  save_tables(learned);
  std::erase_if(learned.tables, [](const auto& named) { return named.second.empty(); });
  return to_text(learned);
}

void LinkedAgent::load_learned(std::string_view text) {
  loaded_ = parse_learned(text);
  for (const auto& [neighbour, sender] : senders_) {
    sender->sharing().load(loaded_.tables[table_name(neighbour)]);
  }
  load_tables(loaded_);
}

bool LinkedAgent::may_pass(AgentId neighbour, const Packet& packet) const {
  const std::size_t hop = packet.hop;
  const bool on_path = hop >= 1 && hop < packet.path.size() && packet.path[hop] == id_ &&
                       packet.path[hop - 1] == neighbour;
  return on_path && (hop + 1 == packet.path.size() || settings_.role == Role::router) &&
         (hop == 1 || links_.role_of(neighbour) == Role::router);
}

void LinkedAgent::on_frame(AgentId neighbour, Frame frame) {
  std::optional<Packet> packet = decode<Packet>(frame.packet);
  if (!packet || !may_pass(neighbour, *packet)) {
    ++refused_frames_;
  } else if (const Chunk* chunk = std::get_if<Chunk>(&packet->content)) {
    take(QueuedChunk{std::move(packet->path), packet->hop, *chunk, std::move(frame.payload),
                     now() + chunk->time_left});
  } else if (std::holds_alternative<Control>(packet->content)) {
    take(std::move(*packet));
  }
}

void LinkedAgent::take(QueuedChunk queued) {
  if (queued.hop + 1U == queued.path.size()) {
    on_chunk(queued.path.front(), queued.chunk, queued.payload);
  } else if (LinkSender* const next = sender(queued.path[++queued.hop])) {
    next->push(std::move(queued));
  }
}

void LinkedAgent::take(Packet packet) {
  const Control& control = std::get<Control>(packet.content);
  const bool arrived = packet.hop + 1U == packet.path.size();
  LinkSender* const previous = sender(packet.path[packet.hop - 1]);
  LinkSender* const next = arrived ? nullptr : sender(packet.path[packet.hop + 1]);
  for (const Notice& notice : control.notices) {
    // The job's input left by one link and its output by the other.
    for (LinkSender* const link : {previous, next}) {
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

void LinkedAgent::deliver(const Path& path, const Control& control) {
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

bool LinkedAgent::may_advertise(const Path& path, const Advert& advert) const {
  const bool own = agent_id(advert.name) == path.front();
  return path.size() == 2 && links_.role_of(path.front()) == (own ? advert.role : Role::router);
}

const Path& LinkedAgent::path_to(AgentId peer) const {
  static const Path none;
  const auto found = peers_.find(peer);
  return found == peers_.end() ? none : found->second.path;
}

Bandwidth LinkedAgent::rate_from(AgentId peer) const {
  const auto found = peers_.find(peer);
  return found == peers_.end() ? unlimited : found->second.rate;
}

void LinkedAgent::set_path(AgentId peer, Path path) {
  Destination& to = peers_[peer];
  to.path = std::move(path);
  if (LinkSender* const link = first_link(to);
      link != nullptr && std::ranges::count(to.links, link) == 0) {
    to.links.push_back(link);
  }
}

Advert LinkedAgent::next_advert() {
  return {.name = settings_.name,
          .role = settings_.role,
          .incarnation = settings_.incarnation,
          .sequence = ++adverts_,
          .trouble = trouble_};
}

void LinkedAgent::set_trouble(const std::string& trouble) {
  if (std::exchange(trouble_, trouble) != trouble) {
    advertise_again();
  }
}

void LinkedAgent::tell_neighbour(AgentId neighbour, const Batch& batch) {
  if (LinkSender* const link = sender(neighbour)) {
    link->push(Packet{{id_, neighbour}, 1, Control{.body = encode(batch)}});
  }
}

LinkedAgent::Destination& LinkedAgent::open_batch(AgentId peer, Duration patience) {
  Destination& to = peers_[peer];
  if (to.batch.messages.size() >= most_batched) {
    flush(to);
  }
  if (to.batch.messages.empty() && to.notices.empty()) {
    unflushed_.push_back(&to);
  }
  flush_.ring_by(now() + patience);
  return to;
}

void LinkedAgent::send(AgentId peer, Message message, Duration patience) {
  open_batch(peer, patience).batch.messages.push_back(std::move(message));
}

void LinkedAgent::notify(AgentId peer, const Notice& notice) {
  Destination& to = open_batch(peer);
  to.notices.push_back(notice);
  if (LinkSender* const link = first_link(to)) {
    link->on_notice(notice);
  }
}

void LinkedAgent::send(AgentId peer, const Chunk& chunk, Bytes size, Time deadline) {
  Destination& to = peers_[peer];
  flush(to);  // A chunk must not arrive before the message that announces it.
  if (LinkSender* const link = first_link(to)) {
    link->push(QueuedChunk{to.path, 1, chunk, {.size = size}, deadline});
  }
}

void LinkedAgent::drop_chunks(AgentId peer, Ticket ticket) {
  for (LinkSender* const link : peers_[peer].links) {
    link->on_notice({ticket, Notice::Kind::withdrawn});
  }
}

LinkSender* LinkedAgent::first_link(const Destination& peer) {
  return peer.path.empty() ? nullptr : sender(peer.path[1]);
}

void LinkedAgent::flush(Destination& peer) {
  if (peer.batch.messages.empty() && peer.notices.empty()) {
    return;
  }
  if (LinkSender* const link = first_link(peer)) {
    std::string body = peer.batch.messages.empty() ? std::string{} : encode(peer.batch);
    link->push(Packet{peer.path, 1, Control{std::move(body), std::move(peer.notices)}});
  }
  peer.batch.messages.clear();
  peer.notices.clear();
}

}  // namespace gridq
