# What a client asks of a broker. See packet.capnp for the encoding and the units.
#
# Every request gets one reply, which tells only of what is durable. While the broker's disk is full,
# that holds for `accepted` and `counts` alone. A client may repeat any request after a lost
# connection; only a transfer must then start again from its beginning.
@0xa96d2e84f5b1c730;

using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("gridq::wire");

using Agent = import "agent.capnp";
using History = import "history.capnp";
using Job = import "job.capnp";
using Pool = import "pool.capnp";
using Service = import "service.capnp";
using Watching = import "watching.capnp";

struct Request {
  number @0 :UInt64;  # Repeated in the reply.
  union {
    order @1 :Order;        # -> accepted
    retry @2 :Retry;        # -> accepted
    upload @3 :Upload;      # -> done
    find @4 :Find;          # -> found
    page @5 :Page;          # -> records
    watch @6 :Watch;        # -> counts
    cancel @7 :Cancel;      # -> done
    read @8 :Read;          # -> output
    fetch @9 :Fetch;        # -> output
    explain @10 :Explain;   # -> explanation
    getStatus @11 :GetStatus;     # -> status
    admit @12 :Admit;       # -> admitted
    revoke @13 :Revoke;     # -> done
    drain @14 :Drain;       # -> done
    applyServices @15 :Service.ApplyServices;  # -> servicesApplied
    adjustService @16 :Service.AdjustService;  # -> done
    rebalance @17 :Service.Rebalance;          # -> rebalanced
    trainRescheduler @18 :Service.TrainRescheduler;                # -> reschedulerTrained
    await @19 :Await;       # -> found
    queryHistory @20 :History.QueryHistory;  # -> historyPage
    import @21 :History.Import;  # -> done
    setClassifiers @22 :History.SetClassifiers;    # -> done
    getLearned @24 :GetLearned;  # -> learnedState
    changeJobs @25 :ChangeJobs;    # -> done
    pauseStarts @26 :PauseStarts;  # -> done
    search @27 :Watching.Search;  # -> found
    describe @28 :Watching.Describe;  # -> description
    preview @29 :Preview;  # -> accepted, without a job
    readEvents @30 :Watching.ReadEvents;  # -> eventPage
    getOverview @31 :Watching.GetOverview;  # -> overview
  }

  caller @23 :UInt64;
  # The ticket of the attempt that the client runs in, or 0. Once it waits for a job (watch, await,
  # or read with `follow`), that attempt lends the job its cores until the client leaves.
}

struct Reply {
  number @0 :UInt64;
  union {
    problem @1 :Problem;
    done @2 :Done;
    accepted @3 :Accepted;
    found @4 :Found;
    records @5 :Records;
    counts @6 :Counts;
    output @7 :Output;
    explanation @8 :Explanation;
    status @9 :Status;
    admitted @10 :Admitted;
    servicesApplied @11 :Service.ServicesApplied;
    rebalanced @12 :Service.Rebalanced;
    reschedulerTrained @13 :Service.ReschedulerTrained;
    historyPage @14 :History.HistoryPage;
    learnedState @15 :LearnedState;
    description @16 :Watching.Description;
    eventPage @17 :EventPage;
    overview @18 :Watching.Overview;
  }
}

struct Problem {
  message @0 :Data;
  badInput @1 :Bool;
}

struct Done {
  count @0 :UInt64;
  streamVersion @1 :UInt8;  # After an upload: the latest version of file streams that it reads.
  warnings @2 :List(Data);
  commandVersion @3 :UInt8;  # After an upload: 1 if it knows what `--after-each` came with.
}

# Submitting

struct SweepAxis {
  names @0 :List(Data);
  values @1 :Data;  # Row by row, each ended by a zero byte.
}

struct Order {
  token @0 :Text;
  # Random hexadecimal digits. A second order with the same token gets the first one's job.

  terms @1 :Job.JobTerms;
  className @2 :Text;  # The broker fills in the class, and its deadline and expiry, from this.
  dataSizes @3 :List(UInt64);  # For each task of the numbering, where they differ.
  command @4 :Job.Command;

  numbering @5 :List(Job.TaskRange);
  # An array's tasks as first submitted; a retry has only some of them. Empty if it is no array.

  lines @6 :Data;
  # For task 1 and on, each ended by a zero byte. Without lines, a task's line is its number.

  home @7 :Data;
  # The folder that inputs and outputs are relative to. The broker uses it in place for its own
  # user; another client uploads the inputs under the token and fetches the outputs.

  remoteHome @8 :Data;
  earlier @9 :List(HeldOutputs);
  # The broker fills these in for such a client: its `home`, and the jobs before this one whose
  # outputs may be among its inputs, oldest first.

  struct HeldOutputs {
    token @0 :Text;
    remoteHome @1 :Data;
  }

  sweep @10 :List(SweepAxis);
  # Task 1 and on are the combinations of one row of each. The last axis changes fastest.

  sweepVariables @11 :List(Data);  # NAME=VALUE with placeholders, which add to the environment.
}

struct Retry {
  # The tasks that failed, were cancelled or expired, as a new job.
  token @0 :Text;
  target @1 :Target;

  replacements @2 :List(Replacement);
  # Jobs that it came after and that have been retried. It comes after their retries.

  struct Replacement {
    job @0 :UInt64;
    retry @1 :UInt64;
  }

  only @3 :List(Job.TaskRange);  # If there are any: just these of the target's tasks.

  follows @4 :Bool;
  # The user did not name it. It takes only the tasks that a failure before them cancelled, or is
  # going to, and for which the replacements make up.
}

struct Accepted {
  job @0 :UInt64;  # 0 if there was nothing to retry.
  warnings @1 :List(Data);
  forecast @2 :Watching.EndForecast;
}

struct Upload {
  # Part of a file stream (docs/architecture.md).
  token @0 :Text;
  offset @1 :UInt64;
  bytes @2 :Data;
}

# Looking at jobs

struct Target {
  job @0 :UInt64;
  tasks @1 :Job.TaskRange;
}

struct Find {
  first @0 :UInt64;
  last @1 :UInt64;
  newestOnly @2 :Bool;
  allUsers @3 :Bool;
  forecasts @4 :Bool;
}

struct Found {
  jobs @0 :List(JobInfo);  # Ascending.
  more @1 :Bool;           # Ask again from the job after these.
  matches @2 :UInt64;      # Of a search, whose jobs descend: how many there are in all.
}

struct JobInfo {
  id @0 :UInt64;
  user @1 :Text;
  terms @2 :Job.JobTerms;
  className @3 :Text;
  isArray @4 :Bool;
  submitted @5 :Float64;  # Seconds since 1970, for people to read.
  counts @6 :Counts;
  holdsOutputs @7 :Bool;  # They stay with the broker, to be fetched.
  ended @8 :Float64;      # As `submitted`; 0 while it is open, or if that is unknown.
  forecast @9 :Watching.EndForecast;
  cost @10 :Float64;      # Of its tasks that have ended.
}

struct Counts {
  waiting @0 :UInt64;
  running @1 :UInt64;
  completed @2 :UInt64;
  failed @3 :UInt64;
  cancelled @4 :UInt64;
  expired @5 :UInt64;
  late @6 :UInt64;    # Of the completed.
  paused @7 :UInt64;  # Of the running.
}

struct Page {
  target @0 :Target;
  unsuccessfulOnly @1 :Bool;
  states @2 :UInt16;  # As in a search, and likewise the next two.
  resource @3 :Text;
  limit @4 :UInt32;
}

struct Records {
  records @0 :List(Job.TaskRecord);  # Ascending.
  more @1 :Bool;
}

struct Watch {
  # Answered once all the tasks have ended, or another number of them than `ended`.
  target @0 :Target;
  ended @1 :UInt64;
  patience @2 :Float64;  # Unless it is 0, also answered after this long.
}

struct Await {
  # Answered with those of the jobs that have ended, once one has or `patience` has passed.
  jobs @0 :List(UInt64);
  patience @1 :Float64;
}

struct Preview {
  # What would become of the order. Nothing is stored.
  order @0 :Order;
}

struct EventPage {
  events @0 :List(Watching.Event);
  jobs @1 :List(JobInfo);  # Those of the events that are still kept, ascending, without their tasks.
  last @2 :UInt64;         # Ask again after this.
  missed @3 :Bool;         # Some that were asked for are no longer kept.
}

struct Cancel {
  target @0 :Target;
}

struct ChangeJobs {
  # Does one thing to all the open tasks that it picks, or if it is refused, to none.

  picks @0 :List(Pick);
  allUsers @1 :Bool;
  action @2 :Action;

  fields @3 :List(Field);
  terms @4 :Job.JobTerms;
  # For `edit`: what changes, and to what. The deadline, expiry and earliest start count from now.

  enum Action {
    cancel @0;
    hold @1;
    release @2;
    edit @3;
    signal @4;   # This and the next concern only tasks that run.
    requeue @5;  # They start again, and use up no retry.
  }

  enum Field {
    deadline @0;
    expire @1;
    notBefore @2;
    priority @3;
    timeLimit @4;
    maxRunning @5;
    cpus @6;
    memory @7;
    gpus @8;
    tags @9;
    front @10;
    budget @11;
  }

  signal @5 :Text;  # For `signal`, such as USR1.
}

struct Pick {
  first @0 :UInt64;
  last @1 :UInt64;
  newestOnly @2 :Bool;
  tasks @3 :Job.TaskRange;
}

struct PauseStarts {
  paused @0 :Bool;
}

struct Read {
  # A task's stdout and stderr from these offsets, or from the start if `attempt` is not its latest.
  job @0 :UInt64;
  task @1 :UInt32;
  attempt @2 :UInt32;
  outOffset @3 :UInt64;
  errOffset @4 :UInt64;
  follow @5 :Bool;  # Wait for news.
  only @6 :UInt32;  # Unless it is 0: the PastAttempt of this number, in place of the latest.
  tail @7 :UInt32;  # Unless it is 0: only so many bytes, from the end of each.
}

struct Fetch {
  # The held outputs as a file stream, which comes in `out`.
  job @0 :UInt64;
  offset @1 :UInt64;
  streamVersion @2 :UInt8;  # The latest that the client reads.
}

struct Output {
  attempt @0 :UInt32;
  out @1 :Data;
  err @2 :Data;
  more @3 :Bool;
}

struct Explain {
  job @0 :UInt64;
  task @1 :UInt32;
}

struct Explanation {
  record @0 :Job.TaskRecord;
  reason @1 :Data;  # Why it waits, if it does.
}

# Looking after the grid. Only the broker's own user may admit, revoke and drain.

struct GetLearned {}

struct LearnedState {
  text @0 :Data;  # The broker's, as in its file (docs/learning.md).
}

struct GetStatus {}

struct Status {
  placement @0 :Text;
  sharing @1 :Text;
  agents @2 :List(AgentStatus);
  classes @3 :List(ClassStatus);
  services @4 :List(Service.ServiceStatus);
  rescheduler @5 :Text;  # Its policy.
  trouble @6 :Data;      # Why the broker cannot store anything, while it cannot.
  dropped @7 :UInt64;    # Malformed messages that it has been sent since it started.
  outputTrouble @8 :Data;  # Why it cannot write some logs or outputs, while it cannot.
  startsPaused @9 :Bool;
  users @10 :List(UserStatus);  # Those with open jobs or recent use.
  pools @11 :List(Pool.PoolStatus);
}

struct AgentStatus {
  name @0 :Text;
  role @1 :Agent.Role;
  state @2 :Text;
  remark @3 :Text;
  capacity @4 :Agent.Capacity;
  counts @5 :Counts;  # Waiting and running there.
  neighbours @6 :List(Text);  # Of the broker and of routers: those whose links are up.
  shares @7 :List(Float64);   # Of a resource, for each of `classes`, as of its last result.
  used @8 :Agent.Needs;
  # By tasks that have started. Millicores add to its cpus, and the share to its GPUs.
  pool @9 :Text;  # Of a worker.
}

struct UserStatus {
  name @0 :Text;
  share @1 :Float64;
  cpus @2 :UInt64;     # Of its tasks on resources, which is what the caps limit.
  gpus @3 :Float64;
  maxCpus @4 :Float64;
  maxGpus @5 :Float64;
  recentUse @6 :Float64;  # In seconds of the whole grid, divided by its share (docs/sharing.md).
}

struct ClassStatus {
  name @0 :Text;
  deadline @1 :Float64;
  weight @2 :Float64;
  reserve @3 :Float64;
  counts @4 :Counts;  # Outcomes and CPU time count from the broker's start.
  cpu @5 :Float64;
}

struct Admit {
  name @0 :Text;
  role @1 :Agent.Role;
  key @2 :Text;  # Public, in Z85.
}

struct Admitted {
  address @0 :Text;  # Empty if the broker listens on its own machine alone.
  config @1 :Data;   # A resource takes its classes and policy from it.
}

struct Revoke {
  name @0 :Text;
}

struct Drain {
  name @0 :Text;
  drained @1 :Bool;
}
