// Moves attempts' inputs and outputs between a broker and a resource: in order, checksummed, and
// within a window, so that no router on the way holds more than a few megabytes of them.
#pragma once

#include <map>
#include <unordered_map>

#include "router/linked_agent.hpp"

namespace gridq {

class Transfers {
 public:
  /// For each peer and class. One class's bulk never closes the window for another.
  static constexpr Bytes window{8'000'000};

  struct Terms {
    AgentId peer{};
    /// In the broker's list.
    ClassId job_class{};
    Time deadline = never;
    ClassKey class_key{};
  };

  Transfers(LinkedAgent& node, Spool& spool) : node_(node), spool_(spool) {}

  /// Both directions of one attempt. The spool may have `received` some in an earlier life.
  void open(Ticket ticket, const Terms& terms, Bytes received = {});
  /// The spool now has this much to send in all. The job needs `afterwards` once that has arrived.
  void offer(Ticket ticket, Bytes size, Duration afterwards = {});
  Bytes received(Ticket ticket) const { return exchanges_.at(ticket).received; }
  /// The spool has dropped what it had received from `offset` on.
  void receive_anew(Ticket ticket, Bytes offset);
  /// It may have more to send, or have caught up with what it has received.
  void on_spool_change(Ticket ticket);
  /// Before any offer: an earlier agent sent so much, which the peer has for good.
  void skip(Ticket ticket, Bytes size);
  void close(Ticket ticket);

  /// Whether the chunk was the next one, and went into the spool.
  bool on_chunk(AgentId sender, const Chunk& chunk, const Payload& payload);
  void on_receipt(AgentId sender, const Receipt& receipt);

  /// Repairs what an outage lost. A last chunk that is lost leaves no gap for the peer to see, so
  /// each side asks again after a change of path, and sends again what has long gone unconfirmed.
  void on_renewal(Ticket ticket, bool rerouted);

 private:
  struct Exchange {
    Terms terms;
    Duration afterwards;
    Bytes offered;
    Bytes sent;
    Bytes confirmed;
    bool in_line = false;
    bool awaits_spool = false;
    unsigned stalled_rounds = 0;
    unsigned vain_tries = 0;

    Bytes received;
    Bytes reported;
    Bytes reported_kept;
    /// A receipt is due, but would bring more than the spool can take.
    bool owes_receipt = false;
    /// The offset of the latest chunk that came out of order since it last asked again.
    std::optional<Bytes> stray;
  };

  struct Channel {
    Bytes unconfirmed;
    /// Attempts with more to send, by deadline.
    std::multimap<Time, Ticket> line;
    Bytes unreported;
    std::vector<Ticket> to_confirm;
  };

  Channel& channel_of(const Exchange& exchange);
  Exchange* find(Ticket ticket, AgentId peer);
  void join_line(Ticket ticket, Exchange& exchange);
  void pump(Channel& channel);
  void send_some(Ticket ticket, Exchange& exchange, Channel& channel);
  void rewind(Ticket ticket, Exchange& exchange, Bytes offset);
  void count_received(Ticket ticket, Exchange& exchange, Bytes size);
  void report(Ticket ticket, Exchange& exchange, bool resend);

  LinkedAgent& node_;
  Spool& spool_;
  std::unordered_map<Ticket, Exchange> exchanges_;
  std::map<std::pair<AgentId, ClassId>, Channel> channels_;
};

}  // namespace gridq
