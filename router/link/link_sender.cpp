#include "router/link/link_sender.hpp"

#include <zlib.h>

#include <algorithm>

#include "messages/codec.hpp"

namespace gridq {

std::uint32_t checksum_of(const Payload& payload) {
  const auto* bytes = reinterpret_cast<const Bytef*>(payload.bytes.data());
  return payload.bytes.empty()
             ? 0
             : static_cast<std::uint32_t>(::crc32_z(0, bytes, payload.bytes.size()));
}

LinkSender::LinkSender(AgentId neighbour, ClassQueue queue, Clock& clock, Links& links,
                       Spool* spool)
    : neighbour_(neighbour),
      clock_(clock),
      links_(links),
      spool_(spool),
      chunks_(std::move(queue)) {}

void LinkSender::set_up(bool up) {
  up_ = up;
  control_.clear();
  chunks_.clear();
}

void LinkSender::push(Packet control) {
  // Only a neighbour that has hung lets so many gather. Renewals repair the loss.
  constexpr std::size_t most_waiting = 1'000'000;
  if (up_ && control_.size() < most_waiting) {
    control_.push_back(std::move(control));
    drain();
  }
}

void LinkSender::push(QueuedChunk queued) {
  if (up_) {
    chunks_.push(std::move(queued), clock_.now(), links_.rate(neighbour_));
    drain();
  }
}

void LinkSender::drain() {
  while (!(control_.empty() && chunks_.empty()) && links_.ready(neighbour_)) {
    const Bandwidth rate = links_.rate(neighbour_);
    if (!control_.empty()) {
      send(std::move(control_.front()), rate);
      control_.pop_front();
      continue;
    }
    const Time now = clock_.now();
    ClassQueue::Next next = chunks_.pop(now, rate);
    if (!next.queued) {
      regulator_.ring_by(next.retry);
      return;
    }
    send(std::move(*next.queued), now, rate);
  }
}

void LinkSender::send(Packet control, Bandwidth rate) {
  Bandwidth& narrowest = std::get<Control>(control.content).narrowest;
  narrowest = std::min(narrowest, rate);
  links_.send(neighbour_, {.packet = encode(control)});
}

void LinkSender::send(QueuedChunk queued, Time now, Bandwidth rate) {
  Chunk& chunk = queued.chunk;
  if (queued.hop == 1) {
    queued.payload = spool_->read(chunk.ticket, chunk.offset, queued.payload.size);
    chunk.checksum = checksum_of(queued.payload);
  }
  chunk.time_left = queued.deadline - now - queued.wire_size() / rate;
  links_.send(neighbour_, {encode(Packet{std::move(queued.path), queued.hop, chunk}),
                           std::move(queued.payload)});
}

}  // namespace gridq
