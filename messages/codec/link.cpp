#include "messages/link.hpp"

#include "link.capnp.h"
#include "messages/codec/mapping.hpp"

namespace gridq {
namespace codec {

void map(auto io, Is<Envelope> auto& envelope) {
  GRIDQ_FIELD(Kind, envelope.kind);
  GRIDQ_FIELD(Body, envelope.body);
  GRIDQ_FIELD(Version, envelope.version);
  GRIDQ_FIELD(Received, envelope.received);
}

}  // namespace codec

GRIDQ_ROOT(Envelope)

}  // namespace gridq
