# A pool of workers that come and go, as a broker stores it and shows it.
# See packet.capnp for the encoding and the units.
@0xd41b7c92e65a83f1;

using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("gridq::wire");

struct WorkerRecord {
  # Its times count until the record was made.

  number @0 :UInt32;  # It is named POOL-NUMBER. A later worker may have the same.
  token @1 :UInt64;   # No other worker has the same.
  stage @2 :Stage;
  age @3 :Float64;    # Since it was asked for.
  billed @4 :Float64;

  enum Stage {
    starting @0;
    running @1;
    stopping @2;
  }
}

struct PoolRecord {
  name @0 :Text;
  workers @1 :List(WorkerRecord);
  spent @2 :Float64;  # On the workers that are gone.

  deliveries @3 :UInt32;
  delay @4 :Float64;           # The recent mean, from asking for a worker until it joins,
  delayDeviation @5 :Float64;  # and how far off that usually is.

  drained @6 :Bool;

  isSlurm @7 :Bool;
  stop @8 :Data;
  machines @9 :List(Text);
  price @10 :Float64;
  cores @11 :UInt32;
  # From the config, so that its workers can be stopped once the pool is gone from there.
}

struct PoolStatus {
  name @0 :Text;
  starting @1 :UInt32;
  running @2 :UInt32;
  stopping @3 :UInt32;
  maxWorkers @4 :UInt32;
  price @5 :Float64;
  spent @6 :Float64;
  maxSpend @7 :Float64;
  delay @8 :Float64;   # 0 until it has delivered a worker.
  remark @9 :Data;     # Why it starts no worker, or its latest error.
}
