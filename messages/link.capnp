# What a ZeroMQ connection carries. See packet.capnp for the encoding.
#
# One side dials the other's ROUTER socket with a DEALER, under CURVE. The dialler's key tells the
# listener its name and role. Each message is an Envelope, then a second part if there is a payload.
# The dialler starts with `hello`, and the listener answers `hello` or `refusal`.
@0xc7e0593bd14f8a62;

using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("gridq::wire");

struct Envelope {
  kind @0 :Kind;
  body @1 :Data;

  version @2 :UInt32;
  # In `hello` and `refusal`: the sender's protocol. Fields can be added without raising it.

  received @3 :UInt64;
  # In `credit`: all the payload bytes that this connection has brought. A sender keeps little
  # unconfirmed, so that its queue stays where its scheduler can reorder it.

  enum Kind {
    hello @0;    # The body is the sender's name.
    refusal @1;  # The body says why. Dialling again will not help.
    packet @2;   # The body is a Packet (packet.capnp).
    credit @3;
    request @4;  # The body is a Request (client.capnp).
    reply @5;
    reset @6;    # The listener has given this connection up. Dial again.
  }
}
