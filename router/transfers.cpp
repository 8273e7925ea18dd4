#include "router/transfers.hpp"

#include <algorithm>
#include <utility>

namespace gridq {
namespace {

/// Attempts with equal deadlines take turns of this size, and receipts go out this often.
constexpr Bytes stride{500'000};
/// Chunks that only stand in a long queue look lost too, so this doubles after each try in vain.
constexpr std::uint64_t most_stalled_rounds = 3;

}  // namespace

Transfers::Channel& Transfers::channel_of(const Exchange& exchange) {
  return channels_[{exchange.terms.peer, exchange.terms.job_class}];
}

Transfers::Exchange* Transfers::find(Ticket ticket, AgentId peer) {
  const auto found = exchanges_.find(ticket);
  return found != exchanges_.end() && found->second.terms.peer == peer ? &found->second : nullptr;
}

void Transfers::open(Ticket ticket, const Terms& terms, Bytes received) {
  exchanges_.emplace(ticket, Exchange{.terms = terms, .received = received, .reported = received});
}

void Transfers::skip(Ticket ticket, Bytes size) {
  Exchange& exchange = exchanges_.at(ticket);
  exchange.offered = exchange.sent = exchange.confirmed = size;
}

void Transfers::offer(Ticket ticket, Bytes size, Duration afterwards) {
  Exchange& exchange = exchanges_.at(ticket);
  if (size > exchange.offered) {
    exchange.afterwards = afterwards;
    exchange.offered = size;
    join_line(ticket, exchange);
    pump(channel_of(exchange));
  }
}

void Transfers::receive_anew(Ticket ticket, Bytes offset) {
  if (const auto open = exchanges_.find(ticket); open != exchanges_.end()) {
    open->second.received = offset;
    open->second.stray.reset();
    report(ticket, open->second, true);
  }
}

void Transfers::on_spool_change(Ticket ticket) {
  const auto open = exchanges_.find(ticket);
  if (open == exchanges_.end()) {
    return;
  }
  Exchange& exchange = open->second;
  if (exchange.owes_receipt || spool_.kept(ticket) > exchange.reported_kept) {
    report(ticket, exchange, false);
  }
  if (std::exchange(exchange.awaits_spool, false)) {
    join_line(ticket, exchange);
    pump(channel_of(exchange));
  }
}

void Transfers::close(Ticket ticket) {
  const auto closed = exchanges_.extract(ticket);
  if (closed.empty()) {
    return;
  }
  const Exchange& exchange = closed.mapped();
  // Even with all confirmed, copies from after a rewind may wait for a spool that is about to go.
  if (exchange.offered > Bytes{}) {
    node_.drop_chunks(exchange.terms.peer, ticket);
    Channel& channel = channel_of(exchange);
    channel.unconfirmed -= exchange.sent - exchange.confirmed;
    pump(channel);
  }
}

void Transfers::join_line(Ticket ticket, Exchange& exchange) {
  if (!exchange.in_line && !exchange.awaits_spool && exchange.sent < exchange.offered) {
    exchange.in_line = true;
    channel_of(exchange).line.emplace(exchange.terms.deadline, ticket);
  }
}

void Transfers::pump(Channel& channel) {
  while (!channel.line.empty() && channel.unconfirmed < window) {
    const Ticket ticket = channel.line.begin()->second;
    channel.line.erase(channel.line.begin());
    if (const auto open = exchanges_.find(ticket); open != exchanges_.end()) {
      open->second.in_line = false;
      send_some(ticket, open->second, channel);
      join_line(ticket, open->second);
    }
  }
}

void Transfers::send_some(Ticket ticket, Exchange& exchange, Channel& channel) {
  const Terms& terms = exchange.terms;
  const Bandwidth rate = node_.rate_from(terms.peer);
  const Bytes at_hand = spool_.read_ahead(ticket, exchange.sent, exchange.offered);
  const Bytes end = std::min(at_hand, exchange.sent + stride);
  exchange.awaits_spool = at_hand == exchange.sent && at_hand < exchange.offered;
  while (exchange.sent < end) {
    const Bytes left = exchange.offered - exchange.sent;
    const Bytes size = std::min(at_hand - exchange.sent, node_.settings().packet.value_or(left));
    node_.send(terms.peer,
               Chunk{.ticket = ticket,
                     .offset = exchange.sent,
                     .job_class = terms.job_class,
                     .service_left = left / rate + exchange.afterwards,
                     .last = size == left,
                     .class_key = terms.class_key},
               size, terms.deadline);
    exchange.sent += size;
    channel.unconfirmed += size;
  }
}

void Transfers::on_receipt(AgentId sender, const Receipt& receipt) {
  Exchange* const exchange = find(receipt.ticket, sender);
  if (exchange == nullptr || receipt.size > exchange->offered) {
    return;
  }
  if (receipt.kept > Bytes{}) {
    spool_.forget(receipt.ticket, std::min(receipt.kept, receipt.size));
  }
  // Chunks from before a rewind can still arrive, and carry the peer past what counts as sent.
  if (receipt.resend || receipt.size > exchange->sent) {
    rewind(receipt.ticket, *exchange, receipt.size);
  } else if (receipt.size > exchange->confirmed) {
    Channel& channel = channel_of(*exchange);
    channel.unconfirmed -= receipt.size - exchange->confirmed;
    exchange->confirmed = receipt.size;
    exchange->stalled_rounds = exchange->vain_tries = 0;
    pump(channel);
  }
}

void Transfers::rewind(Ticket ticket, Exchange& exchange, Bytes offset) {
  node_.drop_chunks(exchange.terms.peer, ticket);
  if (offset < exchange.sent) {
    // Routers drop the old run, or they would hold and forward both. The notice also drops what
    // the peer is sending, so that is asked for again.
    node_.notify(exchange.terms.peer, {ticket, Notice::Kind::withdrawn});
    report(ticket, exchange, true);
  }
  Channel& channel = channel_of(exchange);
  channel.unconfirmed -= exchange.sent - exchange.confirmed;
  exchange.sent = exchange.confirmed = offset;
  exchange.stalled_rounds = 0;
  exchange.awaits_spool = false;
  spool_.rewind(ticket);
  join_line(ticket, exchange);
  pump(channel);
}

void Transfers::on_renewal(Ticket ticket, bool rerouted) {
  Exchange& exchange = exchanges_.at(ticket);
  if (rerouted || exchange.received > Bytes{}) {
    report(ticket, exchange, rerouted);
  }
  if (exchange.sent > exchange.confirmed &&
      ++exchange.stalled_rounds > most_stalled_rounds << exchange.vain_tries) {
    ++exchange.vain_tries;
    rewind(ticket, exchange, exchange.confirmed);
  }
}

bool Transfers::on_chunk(AgentId sender, const Chunk& chunk, const Payload& payload) {
  Exchange* const exchange = find(chunk.ticket, sender);
  if (exchange == nullptr) {
    return false;
  }
  const bool intact = payload.size > Bytes{} && checksum_of(payload) == chunk.checksum;
  if (chunk.offset == exchange->received && intact) {
    spool_.append(chunk.ticket, payload);
    count_received(chunk.ticket, *exchange, payload.size);
    return true;
  }
  if (chunk.offset >= exchange->received) {
    // The chunks behind a gap keep coming. Ask once, and again only if a new run also has one.
    if (!exchange->stray || chunk.offset <= *exchange->stray) {
      report(chunk.ticket, *exchange, true);
    }
    exchange->stray = chunk.offset;
  }
  return false;
}

void Transfers::count_received(Ticket ticket, Exchange& exchange, Bytes size) {
  Channel& channel = channel_of(exchange);
  if (exchange.received == exchange.reported) {
    channel.to_confirm.push_back(ticket);
  }
  exchange.received += size;
  exchange.stray.reset();
  channel.unreported += size;
  if (channel.unreported < stride) {
    return;
  }
  for (const Ticket touched : channel.to_confirm) {
    if (const auto open = exchanges_.find(touched); open != exchanges_.end()) {
      report(touched, open->second, false);
    }
  }
  channel.to_confirm.clear();
  channel.unreported = {};
}

void Transfers::report(Ticket ticket, Exchange& exchange, bool resend) {
  exchange.owes_receipt = !resend && spool_.is_behind(ticket);
  if (exchange.owes_receipt) {
    return;
  }
  exchange.reported = exchange.received;
  exchange.reported_kept = spool_.kept(ticket);
  node_.send(exchange.terms.peer,
             Receipt{ticket, exchange.received, resend, exchange.reported_kept});
}

}  // namespace gridq
