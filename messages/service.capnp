# Long-running services: what a client says of them, and what the broker's journal keeps.
# See packet.capnp for the encoding and the units.
#
# Each run of a replica is a job of one task, which the broker submits itself (ReplicaOf in
# job.capnp). Its logs are read as any job's are.
@0xd35c81f7a2e4b96d;

using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("gridq::wire");

using Job = import "job.capnp";

struct ServiceSpec {
  name @0 :Text;
  replicas @1 :UInt32;
  command @2 :Job.Command;
  requirements @3 :Job.Requirements;  # Of one replica.
  limits @4 :List(ServiceLimit);
  warmup @5 :Float64;                 # A replica is ready once it has run this long.

  # The broker sets the rest.
  revision @6 :UInt32;                # Grows with each change that needs new replicas.
  suspended @7 :Bool;
  user @8 :Text;                      # Who first applied it.
}

struct ServiceLimit {
  # A resource that holds this service holds at most so many replicas of that one, or of itself.
  service @0 :Text;
  most @1 :UInt32;
}

struct Rescheduling {
  policy @0 :Text;         # Empty for the default.
  interval @1 :Float64;    # Between two readings of the replicas' use.
  cooldown @2 :Float64;    # For how long a replica that was moved stays.
  movesPerHour @3 :UInt32; # 0 lets it follow the number of replicas.
  high @4 :Float64;        # The limits of `threshold`, as shares of a resource.
  low @5 :Float64;
  smoothing @6 :UInt32;    # The readings that `threshold` averages.
  model @7 :Data;          # For `learned`. Empty for the built-in one.
}

struct ApplyServices {
  # Adds these services or brings them up to date, all or none. Others are left as they are.
  services @0 :List(ServiceSpec);
  hasRescheduling @1 :Bool;
  rescheduling @2 :Rescheduling;
}

struct ServicesApplied {
  effects @0 :List(Effect);  # One for each service, in order.
  warnings @1 :List(Data);

  enum Effect {
    unchanged @0;
    created @1;
    scaled @2;
    updated @3;
  }
}

struct AdjustService {
  name @0 :Text;
  action @1 :Action;
  replicas @2 :UInt32;  # For `scale`.

  enum Action {
    scale @0;
    suspend @1;
    resume @2;
    remove @3;
  }
}

struct Rebalance {
  # A pass of the rescheduler, now.
  dryRun @0 :Bool;
}

struct Rebalanced {
  policy @0 :Text;
  moves @1 :List(ReplicaMove);
  remark @2 :Text;  # What kept it from making more, if anything did.
}

struct ReplicaMove {
  service @0 :Text;
  number @1 :UInt32;
  from @2 :Text;
  to @3 :Text;
  reason @4 :Text;
}

struct TrainRescheduler {
  # Ends an episode of training, and begins the next unless it is the last. Between the first and
  # the last of these the rescheduler is in learning mode, on a copy of its model.
  exploration @0 :Float64;
  interval @1 :Float64;  # In place of the usual one.
  last @2 :Bool;
}

struct ReschedulerTrained {
  attempts @0 :UInt64;  # Moves of the episode whose reward is known.
  reward @1 :Float64;   # Their mean.
  model @2 :Data;
}

struct ServiceStatus {
  name @0 :Text;
  replicas @1 :UInt32;  # As declared.
  revision @2 :UInt32;
  suspended @3 :Bool;
  cores @4 :Float64;    # Reserved for each replica.
  memory @5 :UInt64;
  moves @6 :UInt64;     # Since the broker started.
  runs @7 :List(ReplicaStatus);
  # At least one for each replica, by number. One that is being moved or updated has two.
}

struct ReplicaStatus {
  number @0 :UInt32;    # From 1.
  state @1 :Text;       # pending, backoff, starting, running or suspended.
  job @2 :UInt64;       # Of its latest run, or 0.
  resource @3 :Text;
  restarts @4 :UInt32;  # Since the broker started.
  cpu @5 :Float64;      # In cores: what it got lately, and what it wanted.
  demand @6 :Float64;
  memory @7 :UInt64;
  remark @8 :Data;      # Such as why it waits, or how it last ended.
  revision @9 :UInt32;  # Of its run.
  failing @10 :Bool;    # A run of the latest revision has failed, and none has been ready since.
}
