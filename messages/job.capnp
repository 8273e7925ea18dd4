# A job as its submitter describes it and as the broker's journal keeps it.
# See packet.capnp for the encoding and the units.
@0xb8f2946e1c3d7a55;

using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("gridq::wire");

using Agent = import "agent.capnp";

struct TaskRange {
  first @0 :UInt32;
  last @1 :UInt32;
}

struct Requirements {
  # Which resources may run it.

  needs @0 :Agent.Needs;
  tags @1 :List(Text);

  folder @2 :Data;
  machine @3 :Text;
  # With a folder, only resources on that machine, or that share the folder.

  resource @4 :Text;  # Only this one, unless it is empty.
  commandVersion @5 :UInt8;  # The least, as in a Capacity.
}

struct ReplicaOf {
  # The job is one run of a replica (service.capnp). It has one attempt, on the resource that its
  # requirements name.

  service @0 :Text;
  number @1 :UInt32;
  revision @2 :UInt32;
  moved @3 :Bool;  # The rescheduler put it there.
}

struct JobTasks {
  job @0 :UInt64;
  tasks @1 :List(TaskRange);  # Ascending.
}

struct JobTerms {
  # All that the broker needs in order to schedule a job. It never sees the command.

  name @0 :Data;
  jobClass @1 :UInt8;         # In the list of the broker that runs. A journal goes by the name.
  deadline @2 :Float64;       # From submission, for all its tasks.
  expire @3 :Float64;
  requirements @4 :Requirements;
  tasks @5 :List(TaskRange);  # Ascending. A job that is no array has the one task 0.
  retries @6 :UInt32;
  after @7 :List(UInt64);     # Jobs that must succeed first.
  inputSize @8 :UInt64;       # Of a typical task.
  replica @9 :ReplicaOf;      # If its needs are those of a replica.
  type @10 :Data;
  dataSize @11 :UInt64;       # Of the files that a typical task reads, whether sent or not.
  user @12 :Text;             # The broker fills in this and the next.
  timeLimit @13 :Float64 = inf;  # Of each task.
  noPause @14 :Bool;

  priority @15 :Int32;         # Among its user's jobs; the highest goes first.
  maxRunning @16 :UInt32;      # Of its tasks at once, unless it is 0.
  held @17 :List(TaskRange);   # Ascending. These do not start.
  notBefore @18 :Float64;      # From submission.
  front @19 :Bool;             # It goes before the jobs of all users. Only an edit sets this.

  afterEach @20 :List(UInt64);  # Each task waits for the success of their tasks of its number.
  afterAny @21 :List(UInt64);   # Jobs that must end first, in whatever way.
  excused @22 :List(JobTasks);  # Failed tasks of the jobs before it that do not cancel it.
  retryOf @23 :UInt64;          # The job whose tasks it runs again, or 0.
  restartable @24 :Bool;
  hasCheckpoints @25 :Bool;     # So a running task is asked to Stop, and not just released.

  notes @26 :List(Data);  # NAME=VALUE, for clients to read again. The broker only keeps them.

  budget @27 :Float64 = inf;  # The most that all its attempts may cost.
}

struct ProcessLimit {
  resource @0 :UInt32;  # As setrlimit numbers it on the submitter's machine.
  soft @1 :UInt64;
  hard @2 :UInt64;
}

struct Shell {
  # What a program inherits from the shell that starts it, besides its environment.

  machine @0 :Text;  # Empty if there is none to pass on. Elsewhere only the umask holds.
  umask @1 :UInt16;
  niceness @2 :Int32;
  limits @3 :List(ProcessLimit);
  cpus @4 :List(UInt32);  # Its affinity, ascending.
}

struct Command {
  # What the process executor runs. In a submitted array the arguments, inputs and outputs hold
  # placeholders; a Dispatch has them filled in.

  arguments @0 :List(Data);
  environment @1 :List(Data);  # NAME=VALUE

  inheritEnvironment @2 :Bool;
  # The environment adds to the resource agent's own, in place of being all there is.

  folder @3 :Data;             # Empty for a private folder.
  inputs @4 :List(Data);       # Relative paths, staged into the private folder.
  outputs @5 :List(Data);
  timeLimit @6 :Float64;
  logLimit @7 :UInt64;         # Stdout and stderr beyond this are dropped, with a mark.

  image @8 :Text;
  # The container image to run it in, or empty. With an image the arguments may be empty, which
  # runs the image's own command.

  shell @9 :Shell;  # The submitter's, on a private grid.

  grace @10 :Float64 = 3;       # From SIGTERM to SIGKILL.
  warningSignal @11 :Text;      # Such as USR1, or empty.
  warningLead @12 :Float64;     # How long before the time limit it is sent.
  checkpoints @13 :List(Data);  # Inputs that may be missing, and outputs after any ending.
  memoryLimit @14 :UInt64;      # 0 for none.
  script @15 :Data;             # The program's text, if it is not empty. The first argument names it.
  hasStdin @16 :Bool;           # It comes as the input `.gridq-stdin`.
  relaysSignals @17 :Bool;       # Only its first process gets signals, and passes them on.
}

enum TaskState {
  waiting @0;
  running @1;
  completed @2;
  failed @3;
  cancelled @4;
  expired @5;
}

struct Tries {
  dispatches @0 :UInt32;
  starts @1 :UInt32;
  failures @2 :UInt32;  # Counted against the job's retries.
  infrastructureFailures @3 :UInt32;   # Failed launches and lost resources, which have a limit of their own.
  restarts @4 :UInt32;  # How often it was ended to make room.
  memory @5 :UInt64;    # What it requests since it outgrew a resource, or 0.
  cost @6 :Float64;       # Of the attempts that have ended.
  allowance @7 :Float64;  # What the one under way may spend of its job's budget.
}

struct Rationale {
  # What the placement policy believed. Times are 0 where it has no estimate.

  candidates @0 :UInt32;
  service @1 :Float64;
  wait @2 :Float64;
  learned @3 :Float64;  # What learning added to the choice's value.
  runnerUp @4 :Text;
  runnerUpResponse @5 :Float64;

  price @6 :Float32;
  risk @7 :Float32;
  # What it would cost other tasks, and the danger to its own deadline, each as seconds of waiting.
}

struct PastAttempt {
  number @0 :UInt32;  # Counts those that started, from 1.
  resource @1 :Text;
  started @2 :Float64;
  ended @3 :Float64;
  ending @4 :Agent.Ending;
  usage @5 :Agent.Usage;
}

struct TaskRecord {
  # The state of one task, or of a range of tasks that ended without ever being placed.

  job @0 :UInt64;
  tasks @1 :TaskRange;
  state @2 :TaskState;
  tries @3 :Tries;
  resource @4 :Text;
  underWay @5 :Bool;  # Its latest attempt has not ended.
  late @6 :Bool;
  ending @7 :Agent.Ending;
  usage @8 :Agent.Usage;
  rationale @9 :Rationale;

  paused @10 :Bool;
  pausedFor @11 :UInt64;
  # Only in answers to clients: it has been overtaken, and by which job, or 0 if that is unknown.

  opening @12 :UInt64;
  # The `journal` of its latest attempt's id. Version 0.1 stores 0, and used the journal's own id.

  started @13 :Float64;
  ended @14 :Float64;
  earlier @15 :List(PastAttempt);
  # A live journal fills these in. Times are seconds since 1970, or 0 where they are unknown.

  cancelledFor @16 :UInt64;  # The job before it whose failure cancelled it, or 0.

  fate @17 :TaskState;
  # Cancelled or expired, while its attempt hands in its checkpoints. Otherwise waiting.
}
