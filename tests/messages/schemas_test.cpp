// Fills every field that the schemas have, so that one which the codec forgets is missed.
#include <capnp/dynamic.h>
#include <capnp/message.h>
#include <gtest/gtest.h>

#include "agent.capnp.h"
#include "client.capnp.h"
#include "link.capnp.h"
#include "messages/client.hpp"
#include "messages/codec.hpp"
#include "messages/link.hpp"
#include "messages/packet.hpp"
#include "packet.capnp.h"

namespace gridq {
namespace {

using capnp::DynamicStruct;
using capnp::DynamicValue;

/// More than any union has members.
constexpr unsigned most_choices = 100;

DynamicValue::Reader sample_of(capnp::Type type) {
  if (type.isEnum()) {
    const auto enumerants = type.asEnum().getEnumerants();
    return capnp::DynamicEnum{enumerants[enumerants.size() - 1]};
  }
  if (type.isText() || type.isData()) {
    return capnp::Text::Reader{"x"};
  }
  return type.isVoid() ? DynamicValue::Reader{capnp::VOID} : DynamicValue::Reader{7};
}

void fill(DynamicStruct::Builder wire, unsigned choice);

void fill(DynamicStruct::Builder wire, capnp::StructSchema::Field field, unsigned choice) {
  const capnp::Type type = field.getType();
  if (type.isStruct()) {
    fill(wire.init(field).as<DynamicStruct>(), choice);
  } else if (type.isBool()) {
    wire.set(field, !wire.get(field).as<bool>());
  } else if (!type.isList()) {
    wire.set(field, sample_of(type));
  } else if (auto list = wire.init(field, 1).as<capnp::DynamicList>();
             type.asList().getElementType().isStruct()) {
    fill(list[0].as<DynamicStruct>(), choice);
  } else {
    list.set(0, sample_of(type.asList().getElementType()));
  }
}

void fill(DynamicStruct::Builder wire, unsigned choice) {
  const auto fields = wire.getSchema().getNonUnionFields();
  for (const auto field : fields) {
    fill(wire, field, choice);
  }
  if (const auto members = wire.getSchema().getUnionFields(); members.size() > 0) {
    fill(wire, members[choice % members.size()], choice);
  }
}

template <class Wire>
std::string text_of(const std::string& bytes) {
  const kj::ArrayPtr<const capnp::word> segment{reinterpret_cast<const capnp::word*>(bytes.data()),
                                                bytes.size() / sizeof(capnp::word)};
  capnp::SegmentArrayMessageReader message{{&segment, 1}};
  return kj::str(DynamicStruct::Reader{message.getRoot<Wire>()}).cStr();
}

template <class Value, class Wire>
void expect_every_field_to_survive() {
  for (unsigned choice = 0; choice < most_choices; ++choice) {
    capnp::MallocMessageBuilder message{1U << 16U};
    fill(message.initRoot<Wire>(), choice);
    const auto segment = message.getSegmentsForOutput()[0].asChars();
    const std::string bytes{segment.begin(), segment.size()};
    ASSERT_EQ(text_of<Wire>(encode(decode<Value>(bytes).value())), text_of<Wire>(bytes));
  }
}

TEST(Schemas, TheCodecMapsEveryField) {
  expect_every_field_to_survive<Batch, wire::Batch>();
  expect_every_field_to_survive<Packet, wire::Packet>();
  expect_every_field_to_survive<Envelope, wire::Envelope>();
  expect_every_field_to_survive<Request, wire::Request>();
  expect_every_field_to_survive<Reply, wire::Reply>();
}

}  // namespace
}  // namespace gridq
