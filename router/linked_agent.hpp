// What every agent does with packets: check them, queue them for its links, and hand what is
// addressed to it to the hooks below.
#pragma once

#include <map>
#include <memory>
#include <unordered_map>

#include "agents/sharing/table.hpp"
#include "messages/agent.hpp"
#include "router/link/link_sender.hpp"

namespace gridq {

/// What a runtime gives to every agent.
struct AgentContext {
  AgentSettings settings;
  const SharingTable& sharings;
  Clock& clock;
  Links& links;
};

class LinkedAgent : public Agent {
 public:
  void on_link_up(AgentId neighbour) final;
  void on_link_down(AgentId neighbour) final;
  void on_link_ready(AgentId neighbour) final;
  void on_frame(AgentId neighbour, Frame frame) final;

  AgentId id() const { return id_; }
  const AgentSettings& settings() const { return settings_; }
  Time now() const { return clock_.now(); }
  /// Frames dropped because they were malformed, or spoke for another agent.
  std::uint64_t refused_frames() const { return refused_frames_; }
  /// What its runtime is short of, for `status`. It travels in the agent's advert.
  const std::string& trouble() const { return trouble_; }
  void set_trouble(const std::string& trouble);

  /// The neighbours whose links are up, in a fixed order.
  std::vector<AgentId> neighbours() const;
  void set_path(AgentId peer, Path path);
  /// The path to a peer, which is empty while there is none.
  const Path& path_to(AgentId peer) const;
  /// The narrowest link on the path from a peer, as its last message found it.
  Bandwidth rate_from(AgentId peer) const;

  /// What is said to one peer in one instant shares a packet. Without a path it is dropped.
  /// It may wait for so long, until something else is said.
  void send(AgentId peer, Message message, Duration patience = {});
  /// To every agent on the path, this one included.
  void notify(AgentId peer, const Notice& notice);
  void send(AgentId peer, const Chunk& chunk, Bytes size, Time deadline);
  /// Takes back this agent's own chunks that still wait for the link.
  void drop_chunks(AgentId peer, Ticket ticket);

  /// All that the agent has learned, as versioned text.
  std::string save_learned() const;
  /// Replaces it, at any time. Throws an InputError, and then changes nothing, if the text is
  /// damaged or of a later version. What it says of absent agents is kept for their return.
  void load_learned(std::string_view text);

 protected:
  LinkedAgent(AgentContext context, Spool* spool);

  Clock& clock() const { return clock_; }
  Role role_of(AgentId neighbour) const { return links_.role_of(neighbour); }
  Random random_for(std::string_view purpose) const;
  std::unique_ptr<Sharing> make_sharing(Allocation allocation, Random random,
                                        std::optional<AgentId> neighbour = {}) const;
  /// The chunks that wait for its links are lost, as in an outage.
  void set_classes(Classes classes);
  /// This agent's own advert, without the parts that depend on its role.
  Advert next_advert();
  /// Past the batching and the paths, since adverts are what paths are made from.
  void tell_neighbour(AgentId neighbour, const Batch& batch);

  virtual void on_neighbour(AgentId neighbour, bool up) = 0;
  /// `path` leads from the sender to this agent.
  virtual void on_message(const Path& path, Message message) = 0;
  virtual void on_chunk(AgentId /*sender*/, const Chunk& /*chunk*/, const Payload& /*payload*/) {}
  virtual void advertise_again() {}
  virtual void on_notice(const Notice& /*notice*/) {}
  /// The tables of learners other than the links'.
  virtual void save_tables(Learned& /*learned*/) const {}
  virtual void load_tables(Learned& /*learned*/) {}

 private:
  struct Destination {
    Path path;
    /// The first links of this path and of earlier ones, where chunks for the peer may still wait.
    std::vector<LinkSender*> links;
    Bandwidth rate = unlimited;
    Batch batch;
    std::vector<Notice> notices;
  };

  LinkSender* sender(AgentId neighbour);
  ClassQueue queue_for(AgentId neighbour);
  std::string table_name(AgentId neighbour) const;
  LinkSender* first_link(const Destination& peer);
  bool may_pass(AgentId neighbour, const Packet& packet) const;
  bool may_advertise(const Path& path, const Advert& advert) const;
  void take(QueuedChunk queued);
  void take(Packet packet);
  void deliver(const Path& path, const Control& control);
  Destination& open_batch(AgentId peer, Duration patience = {});
  void flush(Destination& peer);

  AgentSettings settings_;
  const SharingTable& sharings_;
  Clock& clock_;
  Links& links_;
  Spool* spool_;
  AgentId id_;
  std::map<AgentId, std::unique_ptr<LinkSender>> senders_;
  std::unordered_map<AgentId, Destination> peers_;
  std::vector<Destination*> unflushed_;
  Alarm flush_;
  Learned loaded_;
  std::uint64_t adverts_ = 0;
  std::string trouble_;
  std::uint64_t refused_frames_ = 0;
};

}  // namespace gridq
