# What a client sees of the work: forecasts, searches, events and timelines (docs/watching.md).
# See packet.capnp for the encoding and the units. Times of day are seconds since 1970 on the
# broker's clock, for people to read.
@0xd41c7be59a3f6082;

using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("gridq::wire");

using Agent = import "agent.capnp";
using Job = import "job.capnp";

struct EndForecast {
  # When an open job should end. Its times count from the answer.

  basis @0 :Basis;
  start @1 :Float64;     # Of its next task.
  end @2 :Float64;
  earliest @3 :Float64;  # Eight jobs in ten end between this and the next.
  latest @4 :Float64;
  timeLeft @5 :Float64 = inf;  # Until its deadline.
  atRisk @6 :Bool;

  moreSlots @7 :UInt64;
  # With room for so many more of its tasks at once it would meet its deadline. 0 if it needs none,
  # or if none would do.

  taskTime @8 :Float64;
  cost @9 :Float64;  # What it has cost and should yet cost.

  enum Basis {
    none @0;       # The job has ended or never will, or no forecast was made.
    learned @1;
    rough @2;      # It waits for work whose length is a guess.
    noHistory @3;  # Its program has never ended here, so it has no times.
    stuck @4;      # No resource that takes jobs fits it, or a job that it comes after.
    held @5;
  }
}

struct Search {
  # The newest jobs that pass every test. An empty or zero field is no test.

  first @0 :UInt64;
  last @1 :UInt64;
  states @2 :UInt16;  # Bits of JobMark, in watching.hpp. One of them must apply.
  user @3 :Text;
  name @4 :Data;      # The whole name, or a shell pattern.
  text @5 :Data;      # Part of the name or of the user, in any case.
  resource @6 :Text;
  since @7 :Float64;  # Of its submission.
  until @8 :Float64;
  skip @9 :UInt64;
  limit @10 :UInt32;
}

struct Describe {
  job @0 :UInt64;
  task @1 :UInt32;
}

struct Description {
  record @0 :Job.TaskRecord;
  arguments @1 :List(Data);
  line @2 :Data;
  folder @3 :Data;      # The submitter's.
  isStaged @4 :Bool;    # It runs in a private folder instead.
  inputs @5 :List(Data);
  outputs @6 :List(Data);
  image @7 :Text;
  environment @8 :List(Data);  # NAME=VALUE for their owner, and NAME for others.
}

struct Event {
  number @0 :UInt64;  # Ascending, though not always by one.
  time @1 :Float64;
  kind @2 :Kind;
  job @3 :UInt64;
  tasks @4 :Job.TaskRange;
  state @5 :Job.TaskState;  # Of the tasks; of a job that has ended, its worst.
  late @6 :Bool;
  attempt @7 :UInt32;
  started @8 :Float64;      # Of an attempt that has ended.
  resource @9 :Text;
  ending @10 :Agent.Ending;

  enum Kind {
    submitted @0;
    taskStarted @1;
    taskRequeued @2;
    taskEnded @3;
    ended @4;
    atRisk @5;
    resourceUp @6;
    resourceDown @7;
  }
}

struct EventBatch {
  # A row of the journal.
  events @0 :List(Event);
}

struct ReadEvents {
  after @0 :UInt64;
  fromNow @1 :Bool;  # Answered at once, with no events.
  follow @2 :Bool;   # Wait for one.
}

struct GetOverview {}

struct Overview {
  now @0 :Float64;
  users @1 :List(UserLoad);
  stints @2 :List(Stint);

  judged @3 :UInt64;  # Forecasts at submission, since the broker started, whose jobs have completed,
  held @4 :UInt64;    # and those of them whose interval held the end.
  medianError @5 :Float64;  # As a share of the real time.
}

struct UserLoad {
  user @0 :Text;
  used @1 :Agent.Needs;
  running @2 :UInt64;
  waiting @3 :UInt64;
}

struct Stint {
  # Tasks of one job on one resource, past or expected.

  job @0 :UInt64;
  task @1 :UInt32;
  name @2 :Data;
  resource @3 :Text;
  kind @4 :Kind;
  from @5 :Float64;
  to @6 :Float64;
  cpus @7 :UInt32;

  enum Kind {
    completed @0;
    failed @1;
    stopped @2;
    running @3;
    paused @4;
    expected @5;
  }
}
