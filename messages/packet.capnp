# What crosses one link between two neighbouring agents.
#
# Every schema here is encoded as one flat segment without a segment table (`capnp decode --flat`).
# Times are seconds that remain, never readings of a clock; infinity means "no limit". Sizes are
# bytes. An agent's id is the 64-bit FNV-1a digest of its name.
#
# A frame is an encoded Packet followed by a payload, which only a chunk has. The simulator carries
# the payload's size in place of its bytes.
@0xd3a5c1f07b9e4a21;

using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("gridq::wire");

struct Packet {
  path @0 :List(UInt64);
  # The agents from origin to destination. All but the two ends are routers. An answer takes the
  # same path backwards.

  hop @1 :UInt8;
  # The receiver's position in the path.

  union {
    control :group {
      # Goes ahead of all chunks on every link.

      body @2 :Data;
      # An encoded Batch (agent.capnp) for the destination. Routers do not read it.

      notices @3 :List(Notice);
      # Read by every agent on the path.

      narrowest @4 :Float32;
      # The lowest rate among the links crossed so far, in bytes per second.
    }

    chunk :group {
      # A piece of an attempt's input (towards the resource) or output (towards the broker).

      ticket @5 :UInt64;
      offset @6 :UInt64;
      jobClass @7 :UInt8;

      timeLeft @8 :Float32;
      # Until the job's deadline; negative once it is late. Each hop takes off the time it took.

      serviceLeft @9 :Float32;
      # What the sender expects the job still to need if it never has to wait.

      checksum @10 :UInt32;
      # CRC-32 of the payload.

      last @11 :Bool;
      # The sender has nothing to follow this chunk for now.

      classKey @12 :UInt32;
      # As in a Dispatch (agent.capnp).
    }
  }
}

struct Notice {
  # The broker's word on one attempt, to every agent that may have handled it.

  ticket @0 :UInt64;
  kind @1 :Kind;

  spent @2 :Float32;
  # Grades the reward, once the attempt has ended: its response as a share of the time that it was
  # allowed (docs/learning.md). Otherwise 0, as always from version 0.1. An attempt that was told of
  # as `missed` before it ended is graded by the `withdrawn` that follows.

  enum Kind {
    met @0;        # The reward for a success in time.
    missed @1;     # The reward for a failure, or for the deadline passing. Paid at most once.
    withdrawn @2;  # The attempt is over or given up: drop its queued chunks.
  }
}
