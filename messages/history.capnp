# What a broker remembers of its finished tasks, and how a client reads and adds to that.
# See packet.capnp for the encoding and the units, and client.capnp for the requests.
@0xc7d3a15be9f04862;

using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("gridq::wire");

using Agent = import "agent.capnp";
using Job = import "job.capnp";

struct HistoryRecord {
  # The last attempt of a task that completed or failed on a resource.

  job @0 :UInt64;         # 0 where an imported file names none.
  task @1 :UInt32;
  name @2 :Data;
  type @3 :Data;
  className @4 :Text;
  needs @5 :Agent.Needs;
  tags @6 :List(Text);
  dataSize @7 :UInt64;    # Of the files that it read.
  sentSize @8 :UInt64;    # What travelled to the resource, and back.
  outputSize @9 :UInt64;

  submitted @10 :Float64; # Seconds since 1970, or since a simulation began.
  deadline @11 :Float64;  # This and the next two count from the submission.
  blocked @12 :Float64;   # Until the jobs that it came after had succeeded.
  response @13 :Float64;
  state @14 :Job.TaskState;
  usage @15 :Agent.Usage;

  resource @16 :Text;
  nodeMemory @17 :UInt64;
  nodeProcessors @18 :UInt32;
  nodeCores @19 :UInt32;

  placement @20 :Text;    # The policy that chose the resource, if that is known.
  loads @21 :List(NodeLoad);
  # Under least-load: the load of each resource that it could have chosen, just before it chose.

  user @22 :Text;
  timeLimit @23 :Float64 = inf;
  after @24 :List(UInt64);
  noPause @25 :Bool;
  cost @26 :Float64;  # Of this attempt.
  budget @27 :Float64 = inf;
}

struct NodeLoad {
  resource @0 :Text;
  load @1 :Float64;
}

struct QueryHistory {
  after @0 :UInt64;      # The `last` of the page before, or 0.
  names @1 :List(Data);  # Only jobs with one of these names, if there are any.
  latest @2 :UInt64;     # For the first page: only so many of the latest, unless it is 0.

  cutShort @3 :Bool;
  # In place of the history: the attempts that ran, and were then cancelled, lost or tried again.
}

struct HistoryPage {
  records @0 :List(HistoryRecord);  # In the order in which they were stored.
  last @1 :UInt64;
  more @2 :Bool;
}

struct Import {
  token @0 :Text;  # As an order's. If it is that of the last import, nothing is added.
  records @1 :List(HistoryRecord);
}

struct SetClassifiers {
  classifiers @0 :Data;  # For `mlp` and `svm` placement; docs/history.md has the format.
}
