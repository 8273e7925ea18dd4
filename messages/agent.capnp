# What agents say to each other. See packet.capnp for the encoding and the units.
#
# One attempt, with nothing going wrong:
#
#   broker                        resource
#     Dispatch, input chunks  -->
#                             <--  Started
#                             <--  output chunks, Result
#     reward, Release         -->
#
# Any of these can be lost with a link. Renew and Holdings find out what was, and repair it.
@0xe41b7a9c52d8f063;

using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("gridq::wire");

struct Batch {
  messages @0 :List(Message);
}

struct Message {
  # A receiver skips a kind that it does not know.
  union {
    advert @0 :Advert;
    dispatch @1 :Dispatch;
    started @2 :Started;
    result @3 :Result;
    release @4 :Release;
    receipt @5 :Receipt;
    renew @6 :Renew;
    holdings @7 :Holdings;
    farewell @8 :Farewell;
    pollReplicas @9 :PollReplicas;
    readings @10 :Readings;
    pause @11 :Pause;
    amend @12 :Amend;
    withdraw @13 :Withdraw;
    withdrawn @14 :Withdrawn;
    diskTrouble @15 :DiskTrouble;
    pending @16 :Pending;
    wanted @17 :Wanted;
    stop @18 :Stop;
    signal @19 :Signal;
  }
}

enum Role {
  broker @0;
  router @1;
  resource @2;
  client @3;
}

struct Advert {
  # An agent's description of itself, sent to each neighbour when their link comes up. Routers pass
  # adverts on to brokers and other routers. The highest (incarnation, sequence) is current.

  name @0 :Text;
  role @1 :Role;
  incarnation @2 :UInt64;      # Grows each time the agent starts.
  sequence @3 :UInt64;
  neighbours @4 :List(UInt64); # Routers only: the agents whose links are up.
  capacity @5 :Capacity;       # Resources only.
  trouble @6 :Data;            # What it is short of, for people to read. Mostly empty.
  timeLeft @7 :Float64 = inf;  # Until it ends itself, if it is a pool's worker.
}

struct Capacity {
  cores @0 :UInt32;
  memory @1 :UInt64;
  gpus @2 :UInt32;
  tags @3 :List(Text);
  machine @4 :Text;        # Equal for agents that see the same files.
  shared @5 :List(Data);   # Folders that it shares with submitters on other machines.
  enforcement @6 :Text;    # How it holds classes to their shares, for people to read.
  processors @7 :UInt32;   # The hardware threads of its machine; 0 if it does not know.

  pooled @8 :Bool;  # All classes compete for its cores. Otherwise each starts `cores` threads.
  pauses @9 :Bool;  # A more pressing task overtakes those that run there.

  streamVersion @10 :UInt8;  # The latest version of file streams (docs/architecture.md) it reads.

  commandVersion @11 :UInt8;  # 1 if it knows the fields of a Command from `grace` on, and globs.
  cache @12 :UInt64;          # How much it keeps of the files that it is sent, or that tasks make.

  fileView @13 :Text;
  # Agents for which this is equal, and not empty, can open each other's files.

  price @14 :Float64;  # Money for a core-hour.
}

struct Needs {
  cpus @0 :UInt32;
  memory @1 :UInt64;
  gpus @2 :UInt32;

  millicores @3 :UInt32;
  # Only for a replica of a service: the cores reserved for it, in thousandths. It takes no turn
  # among jobs, and may use more.

  gpuShare @4 :UInt16;  # With one GPU: the thousandths of it that it needs, or 0 for all.
}

struct AttemptId {
  # Other messages name an attempt by its ticket: the FNV-1a digest of broker, journal, job and
  # (task << 32 | attempt), each as eight little-endian bytes.
  broker @0 :UInt64;
  journal @1 :UInt64;  # New each time that the broker opens its journal.
  job @2 :UInt64;
  task @3 :UInt32;
  attempt @4 :UInt32;
}

struct Dispatch {
  # Broker to resource: run this once all its input has come. A second copy is ignored.

  attempt @0 :AttemptId;
  jobClass @1 :UInt8;      # Its position in the broker's list; see `classKey`.
  needs @2 :Needs;
  timeLeft @3 :Float64;
  returnTime @4 :Float64;  # How long the broker expects the output to take on its way back.
  inputSize @5 :UInt64;
  program @6 :Data;        # What to run. Only the resource's executor reads it.
  service @7 :Float64;     # Its expected time on the cores, or 0 if the broker cannot tell.

  classKey @8 :UInt32;
  # The low half of the FNV-1a digest of its class's name. Version 0.1 sends 0, and then the
  # position counts.

  claim @9 :Claim;
  usualMemory @10 :UInt64;  # What its program has used before, if it declares none.
  noPause @11 :Bool;
  streamVersion @12 :UInt8;  # The latest version of file streams that the broker reads.
  bid @13 :Bid;
  restartable @14 :Bool;

  cacheable @15 :List(CacheableFile);
  # Files of the input. If there are any, the input follows only once the resource has sent Wanted.

  paidTime @16 :Float64 = inf;  # Once it has run so long, the resource ends it as after a Stop.
}

struct Bid {
  # What a resource learns its price from (docs/learning.md). The weight is 0 if it is unknown.

  weight @0 :Float32;  # What a second's delay costs it: 1 / its run time where it is fastest.
  waited @1 :Float32;  # How long the broker kept it although it was free to start.
}

struct CacheableFile {
  name @0 :Data;
  digest @1 :Data;  # BLAKE2b-256 of its content.
  size @2 :UInt64;
  streamSize @3 :UInt64;  # What its records add to the input's size.
  mode @4 :UInt16;
  modifiedSeconds @5 :Int64;
  modifiedNanoseconds @6 :Int64;
}

struct Wanted {
  # Resource to broker: the cacheable files that it lacks. The input leaves out the others. It is
  # repeated with each Holdings until the input has come.

  ticket @0 :UInt64;
  files @1 :List(UInt32);  # Their positions in the Dispatch, ascending.
}

struct Stop {
  # Broker to resource: end the attempt, and send its Result and its checkpoints as usual. It is
  # repeated after each Holdings.
  ticket @0 :UInt64;
}

struct Signal {
  # Broker to resource: send it to the attempt, as its warning would be. It is not repeated.
  ticket @0 :UInt64;
  name @1 :Text;
}

struct Claim {
  # What a task's place in the order of tasks is worked out from (docs/scheduling.md).

  timeLeft @0 :Float64;      # Until it must leave the cores.
  allowed @1 :Float32;       # From its submission to its deadline. 0 if there is no claim.
  size @2 :Float32;          # How long all that is left of its job should take.
  patience @3 :Float32;      # How much longer it may wait for work that has no deadline to meet.
  leastRunTime @4 :Float32;  # It will hardly be quicker; 0 if unknown.

  turnTimeLeft @5 :Float32;
  turnLength @6 :Float32;
  # A starved task has a turn until it has run for `turnLength` in all. That puts it ahead of all
  # but the deadlines that are due, and after `turnTimeLeft` ahead of those too.

  handicap @7 :Float32;  # What fair share adds to its key (docs/sharing.md).
  borrows @8 :Bool;      # The handicap is lifted once its deadline is due.
  user @9 :UInt16;       # Tells apart the users who have jobs at its broker.
  priority @10 :Int32;    # Among that user's jobs.
}

struct Amend {
  # Broker to resource: an attempt's standing has changed. It is repeated after each Holdings.

  ticket @0 :UInt64;
  claim @1 :Claim;
  lends @2 :Bool;  # It waits for another job, and needs no cores meanwhile.
  timeLimit @3 :Float64;  # In place of its command's, unless it is 0.
}

struct Pause {
  # Resource to broker: an attempt has been overtaken, or runs again.

  ticket @0 :UInt64;
  paused @1 :Bool;
  overtaker @2 :UInt64;  # The ticket of the attempt that took its cores.
}

struct Withdraw {
  # Broker to resource: give the attempt back, if it has not started and has waited this long with
  # all its input; with 0, also if that is still coming. There is no answer otherwise.

  ticket @0 :UInt64;
  waited @1 :Float64;
}

struct Withdrawn {
  # Resource to broker: the attempt never ran, and is forgotten.
  ticket @0 :UInt64;
}

struct DiskTrouble {
  # Resource to broker: some attempts wait for its disk. It comes with each change, and after each
  # Holdings while it lasts.

  reason @0 :Data;             # Empty once it is over.
  unstarted @1 :List(UInt64);  # The tickets of those whose input it cannot store.
}

struct Pending {
  # Resource to broker: why its batch system has not started an attempt. It is sent when the reason
  # changes, and again with each Holdings.
  ticket @0 :UInt64;
  reason @1 :Data;  # For people to read.
}

struct Started {
  ticket @0 :UInt64;
}

struct Ending {
  kind @0 :Kind;
  code @1 :Int32;   # The exit code, or the number of the signal.
  detail @2 :Data;  # For people to read.
  lackedMemory @3 :Bool;  # The resource ended it, as the task furthest over its request.

  enum Kind {
    none @0;          # It never ran to an end.
    exited @1;
    signalled @2;
    timedOut @3;
    launchFailed @4;  # Another resource may do better.
    filesFailed @5;   # An input or an output could not be read or written.
    lost @6;          # Set by the broker when the resource is gone.
  }
}

struct Usage {
  wall @0 :Float64;
  cpu @1 :Float64;
  peakMemory @2 :UInt64;
  meanMemory @3 :UInt64;  # Resident, over all its processes.
  service @4 :Float64;    # The wall time, less what it gave up to other jobs of the resource.
  queued @5 :Float64;     # What a batch system such as Slurm took besides, mostly in its queue.
  paused @6 :Float64;     # How long it stood still for other tasks. `wall` leaves that out.
}

struct ClassReport {
  service @0 :Float64;  # Mean time on the CPU with a core per thread; 0 while unknown.
  others @1 :UInt32;    # Threads of other brokers' jobs that wait or run there.
  share @2 :Float32;    # Its weight, or the fraction of the cores that it has, at that moment.
}

struct MachineLoad {
  # The shares of a resource's whole machine that were lately in use, by anything.
  cpu @0 :Float32;
  memory @1 :Float32;
}

struct Result {
  # Resource to broker. It can overtake the output, and counts only once all of that has come.
  # The resource keeps both until they are released.

  ticket @0 :UInt64;
  ending @1 :Ending;
  usage @2 :Usage;
  outputSize @3 :UInt64;
  classes @4 :List(ClassReport);  # In the order of the broker's list.
  load @5 :MachineLoad;

  price @6 :Float32;
  # What a second of one of its cores costs the tasks that come after, in slowdown, when it is full.
}

struct Release {
  # Broker to resource: stop the attempt if it runs, and forget it. Its outcome is durable.
  ticket @0 :UInt64;
}

struct Receipt {
  # How much of an input or output has come in order. It opens the sender's window.

  ticket @0 :UInt64;
  size @1 :UInt64;
  resend @2 :Bool;  # What was sent beyond it is lost.
  kept @3 :UInt64;  # The receiver will not ask again for this much, even after a restart.
}

struct Renew {
  # Broker to resource, while it has attempts there and whenever the path changes. The answer
  # renews the lease; the resource also repeats every Result that is not yet released.
  #
  # From then on the resource takes dispatches only by this path. One that was still on an earlier
  # path is missing from the answer, so the broker sends its task anew.

  round @0 :UInt64;   # Grows, also across the broker's restarts.
  rerouted @1 :Bool;  # Chunks under way may have been lost.

  classes @2 :List(JobClass);  # With `rerouted`: the broker's list, the two built-in ones last.
}

struct JobClass {
  name @0 :Text;
  deadline @1 :Float64;
  expire @2 :Float64;
  weight @3 :Float64;
  reserve @4 :Float64;
}

struct Farewell {
  # Resource to broker: it is stopping as planned, and has ended the attempts that it held.
  # One that fronts a batch system sends none: its attempts run on, and its successor holds them.
}

struct Holdings {
  # Every attempt of that broker which the resource holds. One dispatched before the round and
  # missing here is gone; one here that the broker does not expect is released.

  round @0 :UInt64;
  attempts @1 :List(Holding);
  load @2 :MachineLoad;

  struct Holding {
    ticket @0 :UInt64;
    hasInput @1 :Bool;
    started @2 :Bool;
    paused @3 :Bool;
  }
}

struct PollReplicas {
  # Broker to resource, at intervals while it has replicas there. The answer is Readings.

  suspended @0 :List(UInt64);  # The tickets of those that should stand still. The others run.
}

struct Readings {
  # What each running replica of that broker has used since it was last read.

  replicas @0 :List(Reading);

  struct Reading {
    job @0 :UInt64;
    cpu @1 :Float64;     # In cores.
    demand @2 :Float64;  # The same, with the time that it waited for one.
    memory @3 :UInt64;
  }
}
