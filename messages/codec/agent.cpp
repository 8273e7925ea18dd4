#include "agent.capnp.h"
#include "messages/codec/agent_parts.hpp"

namespace gridq {
namespace codec {

void map(auto io, Is<Advert> auto& advert) {
  GRIDQ_FIELD(Name, advert.name);
  GRIDQ_FIELD(Role, advert.role);
  GRIDQ_FIELD(Incarnation, advert.incarnation);
  GRIDQ_FIELD(Sequence, advert.sequence);
  GRIDQ_FIELD(Neighbours, advert.neighbours);
  GRIDQ_FIELD(Capacity, advert.capacity);
  GRIDQ_FIELD(Trouble, advert.trouble);
  GRIDQ_FIELD(TimeLeft, advert.time_left);
}

void map(auto io, Is<AttemptId> auto& id) {
  GRIDQ_FIELD(Broker, id.broker);
  GRIDQ_FIELD(Journal, id.journal);
  GRIDQ_FIELD(Job, id.task.job);
  GRIDQ_FIELD(Task, id.task.task);
  GRIDQ_FIELD(Attempt, id.attempt);
}

void map(auto io, Is<Claim> auto& claim) {
  GRIDQ_FIELD(TimeLeft, claim.time_left);
  GRIDQ_FIELD(Allowed, claim.allowed);
  GRIDQ_FIELD(Size, claim.size);
  GRIDQ_FIELD(Patience, claim.patience);
  GRIDQ_FIELD(LeastRunTime, claim.least_run_time);
  GRIDQ_FIELD(TurnTimeLeft, claim.turn_time_left);
  GRIDQ_FIELD(TurnLength, claim.turn_length);
  GRIDQ_FIELD(Handicap, claim.handicap);
  GRIDQ_FIELD(Borrows, claim.borrows);
  GRIDQ_FIELD(User, claim.user);
  GRIDQ_FIELD(Priority, claim.priority);
}

void map(auto io, Is<Bid> auto& bid) {
  GRIDQ_FIELD(Weight, bid.weight);
  GRIDQ_FIELD(Waited, bid.waited);
}

void map(auto io, Is<CacheableFile> auto& file) {
  GRIDQ_FIELD(Name, file.name);
  GRIDQ_FIELD(Digest, file.digest);
  GRIDQ_FIELD(Size, file.size);
  GRIDQ_FIELD(StreamSize, file.stream_size);
  GRIDQ_FIELD(Mode, file.mode);
  GRIDQ_FIELD(ModifiedSeconds, file.modified_seconds);
  GRIDQ_FIELD(ModifiedNanoseconds, file.modified_nanoseconds);
}

void map(auto io, Is<Wanted> auto& wanted) {
  GRIDQ_FIELD(Ticket, wanted.ticket);
  GRIDQ_FIELD(Files, wanted.files);
}

void map(auto io, Is<Stop> auto& stop) { GRIDQ_FIELD(Ticket, stop.ticket); }

void map(auto io, Is<Signal> auto& signal) {
  GRIDQ_FIELD(Ticket, signal.ticket);
  GRIDQ_FIELD(Name, signal.name);
}

void map(auto io, Is<Dispatch> auto& dispatch) {
  GRIDQ_FIELD(Attempt, dispatch.attempt);
  GRIDQ_FIELD(JobClass, dispatch.job_class);
  GRIDQ_FIELD(Needs, dispatch.needs);
  GRIDQ_FIELD(TimeLeft, dispatch.time_left);
  GRIDQ_FIELD(ReturnTime, dispatch.return_time);
  GRIDQ_FIELD(InputSize, dispatch.input_size);
  GRIDQ_FIELD(Program, dispatch.program);
  GRIDQ_FIELD(Service, dispatch.service);
  GRIDQ_FIELD(ClassKey, dispatch.class_key);
  GRIDQ_FIELD(Claim, dispatch.claim);
  GRIDQ_FIELD(UsualMemory, dispatch.usual_memory);
  GRIDQ_FIELD(NoPause, dispatch.no_pause);
  GRIDQ_FIELD(StreamVersion, dispatch.stream_version);
  GRIDQ_FIELD(Bid, dispatch.bid);
  GRIDQ_FIELD(Restartable, dispatch.restartable);
  GRIDQ_FIELD(Cacheable, dispatch.cacheable);
  GRIDQ_FIELD(PaidTime, dispatch.paid_time);
}

void map(auto io, Is<Amend> auto& amend) {
  GRIDQ_FIELD(Ticket, amend.ticket);
  GRIDQ_FIELD(Claim, amend.claim);
  GRIDQ_FIELD(Lends, amend.lends);
  GRIDQ_FIELD(TimeLimit, amend.time_limit);
}

void map(auto io, Is<Pause> auto& pause) {
  GRIDQ_FIELD(Ticket, pause.ticket);
  GRIDQ_FIELD(Paused, pause.paused);
  GRIDQ_FIELD(Overtaker, pause.overtaker);
}

void map(auto io, Is<Withdraw> auto& withdraw) {
  GRIDQ_FIELD(Ticket, withdraw.ticket);
  GRIDQ_FIELD(Waited, withdraw.waited);
}

void map(auto io, Is<Withdrawn> auto& withdrawn) { GRIDQ_FIELD(Ticket, withdrawn.ticket); }

void map(auto io, Is<DiskTrouble> auto& trouble) {
  GRIDQ_FIELD(Reason, trouble.reason);
  GRIDQ_FIELD(Unstarted, trouble.unstarted);
}

void map(auto io, Is<Pending> auto& pending) {
  GRIDQ_FIELD(Ticket, pending.ticket);
  GRIDQ_FIELD(Reason, pending.reason);
}

void map(auto io, Is<Started> auto& started) { GRIDQ_FIELD(Ticket, started.ticket); }

void map(auto io, Is<ClassReport> auto& report) {
  GRIDQ_FIELD(Service, report.service);
  GRIDQ_FIELD(Others, report.others);
  GRIDQ_FIELD(Share, report.share);
}

void map(auto io, Is<MachineLoad> auto& load) {
  GRIDQ_FIELD(Cpu, load.cpu);
  GRIDQ_FIELD(Memory, load.memory);
}

void map(auto io, Is<Result> auto& result) {
  GRIDQ_FIELD(Ticket, result.ticket);
  GRIDQ_FIELD(Ending, result.ending);
  GRIDQ_FIELD(Usage, result.usage);
  GRIDQ_FIELD(OutputSize, result.output_size);
  GRIDQ_FIELD(Classes, result.classes);
  GRIDQ_FIELD(Load, result.load);
  GRIDQ_FIELD(Price, result.price);
}

void map(auto io, Is<Release> auto& release) { GRIDQ_FIELD(Ticket, release.ticket); }

void map(auto io, Is<Receipt> auto& receipt) {
  GRIDQ_FIELD(Ticket, receipt.ticket);
  GRIDQ_FIELD(Size, receipt.size);
  GRIDQ_FIELD(Resend, receipt.resend);
  GRIDQ_FIELD(Kept, receipt.kept);
}

void map(auto io, Is<JobClass> auto& job_class) {
  GRIDQ_FIELD(Name, job_class.name);
  GRIDQ_FIELD(Deadline, job_class.deadline);
  GRIDQ_FIELD(Expire, job_class.expire);
  GRIDQ_FIELD(Weight, job_class.weight);
  GRIDQ_FIELD(Reserve, job_class.reserve);
}

void map(auto io, Is<Renew> auto& renew) {
  GRIDQ_FIELD(Round, renew.round);
  GRIDQ_FIELD(Rerouted, renew.rerouted);
  GRIDQ_FIELD(Classes, renew.classes);
}

void map(auto io, Is<Holding> auto& holding) {
  GRIDQ_FIELD(Ticket, holding.ticket);
  GRIDQ_FIELD(HasInput, holding.has_input);
  GRIDQ_FIELD(Started, holding.started);
  GRIDQ_FIELD(Paused, holding.paused);
}

void map(auto io, Is<Holdings> auto& holdings) {
  GRIDQ_FIELD(Round, holdings.round);
  GRIDQ_FIELD(Attempts, holdings.attempts);
  GRIDQ_FIELD(Load, holdings.load);
}

void map(auto /*io*/, Is<Farewell> auto& /*farewell*/) {}

void map(auto io, Is<PollReplicas> auto& poll) { GRIDQ_FIELD(Suspended, poll.suspended); }

void map(auto io, Is<Reading> auto& reading) {
  GRIDQ_FIELD(Job, reading.job);
  GRIDQ_FIELD(Cpu, reading.cpu);
  GRIDQ_FIELD(Demand, reading.demand);
  GRIDQ_FIELD(Memory, reading.memory);
}

void map(auto io, Is<Readings> auto& readings) { GRIDQ_FIELD(Replicas, readings.replicas); }

void map(auto io, Is<Message> auto& message) {
  GRIDQ_CASE(Advert, message);
  GRIDQ_CASE(Dispatch, message);
  GRIDQ_CASE(Started, message);
  GRIDQ_CASE(Result, message);
  GRIDQ_CASE(Release, message);
  GRIDQ_CASE(Receipt, message);
  GRIDQ_CASE(Renew, message);
  GRIDQ_CASE(Holdings, message);
  GRIDQ_CASE(Farewell, message);
  GRIDQ_CASE(PollReplicas, message);
  GRIDQ_CASE(Readings, message);
  GRIDQ_CASE(Pause, message);
  GRIDQ_CASE(Amend, message);
  GRIDQ_CASE(Withdraw, message);
  GRIDQ_CASE(Withdrawn, message);
  GRIDQ_CASE(DiskTrouble, message);
  GRIDQ_CASE(Pending, message);
  GRIDQ_CASE(Wanted, message);
  GRIDQ_CASE(Stop, message);
  GRIDQ_CASE(Signal, message);
}

void map(auto io, Is<Batch> auto& batch) { GRIDQ_FIELD(Messages, batch.messages); }

}  // namespace codec

GRIDQ_ROOT(Batch)

}  // namespace gridq
