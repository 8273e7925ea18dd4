#include "messages/packet.hpp"

#include "messages/codec/mapping.hpp"
#include "packet.capnp.h"

namespace gridq {
namespace codec {

void map(auto io, Is<Notice> auto& notice) {
  GRIDQ_FIELD(Ticket, notice.ticket);
  GRIDQ_FIELD(Kind, notice.kind);
  GRIDQ_FIELD(Spent, notice.spent);
}

void map(auto io, Is<Control> auto& control) {
  GRIDQ_FIELD(Body, control.body);
  GRIDQ_FIELD(Notices, control.notices);
  GRIDQ_FIELD(Narrowest, control.narrowest);
}

void map(auto io, Is<Chunk> auto& chunk) {
  GRIDQ_FIELD(Ticket, chunk.ticket);
  GRIDQ_FIELD(Offset, chunk.offset);
  GRIDQ_FIELD(JobClass, chunk.job_class);
  GRIDQ_FIELD(TimeLeft, chunk.time_left);
  GRIDQ_FIELD(ServiceLeft, chunk.service_left);
  GRIDQ_FIELD(Checksum, chunk.checksum);
  GRIDQ_FIELD(Last, chunk.last);
  GRIDQ_FIELD(ClassKey, chunk.class_key);
}

void map(auto io, Is<Packet> auto& packet) {
  GRIDQ_FIELD(Path, packet.path);
  GRIDQ_FIELD(Hop, packet.hop);
  GRIDQ_CASE(Control, packet.content);
  GRIDQ_CASE(Chunk, packet.content);
}

}  // namespace codec

GRIDQ_ROOT(Packet)

}  // namespace gridq
