#include "agents/link/outlet.hpp"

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

Outlet::Outlet(AgentId neighbour, ClassQueue queue, Clock& clock, Links& links, Spool* spool)
    : neighbour_(neighbour),
      clock_(clock),
      links_(links),
      spool_(spool),
      chunks_(std::move(queue)) {}

void Outlet::set_up(bool up) {
  up_ = up;
  control_.clear();
  chunks_.clear();
}

void Outlet::push(Packet control) {
  // Only a neighbour that has hung lets so many gather. Renewals repair the loss.
  constexpr std::size_t most_waiting = 1'000'000;
  if (up_ && control_.size() < most_waiting) {
    control_.push_back(std::move(control));
    drain();
  }
}

void Outlet::push(Parcel parcel) {
  if (up_) {
    chunks_.push(std::move(parcel), clock_.now(), links_.rate(neighbour_));
    drain();
  }
}

void Outlet::drain() {
  while (!(control_.empty() && chunks_.empty()) && links_.ready(neighbour_)) {
    const Bandwidth rate = links_.rate(neighbour_);
    if (!control_.empty()) {
      send(std::move(control_.front()), rate);
      control_.pop_front();
      continue;
    }
    const Time now = clock_.now();
    ClassQueue::Next next = chunks_.pop(now, rate);
    if (!next.parcel) {
      regulator_.ring_by(next.retry);
      return;
    }
    send(std::move(*next.parcel), now, rate);
  }
}

void Outlet::send(Packet control, Bandwidth rate) {
  Bandwidth& narrowest = std::get<Control>(control.content).narrowest;
  narrowest = std::min(narrowest, rate);
  links_.send(neighbour_, {.packet = encode(control)});
}

void Outlet::send(Parcel parcel, Time now, Bandwidth rate) {
  Chunk& chunk = parcel.chunk;
  if (parcel.hop == 1) {
    parcel.payload = spool_->read(chunk.ticket, chunk.offset, parcel.payload.size);
    chunk.checksum = checksum_of(parcel.payload);
  }
  chunk.time_left = parcel.deadline - now - parcel.wire_size() / rate;
  links_.send(neighbour_, {encode(Packet{std::move(parcel.path), parcel.hop, chunk}),
                           std::move(parcel.payload)});
}

}  // namespace gridq
