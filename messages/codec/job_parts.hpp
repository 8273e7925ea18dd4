// The structs of job.capnp, which the client's schema uses too.
#pragma once

#include "messages/codec/agent_parts.hpp"
#include "messages/job.hpp"

namespace gridq::codec {

void map(auto io, Is<TaskRange> auto& range) {
  GRIDQ_FIELD(First, range.first);
  GRIDQ_FIELD(Last, range.last);
}

void map(auto io, Is<Requirements> auto& requirements) {
  GRIDQ_FIELD(Needs, requirements.needs);
  GRIDQ_FIELD(Tags, requirements.tags);
  GRIDQ_FIELD(Folder, requirements.folder);
  GRIDQ_FIELD(Machine, requirements.machine);
  GRIDQ_FIELD(Resource, requirements.resource);
  GRIDQ_FIELD(CommandVersion, requirements.command_version);
}

void map(auto io, Is<ReplicaOf> auto& replica) {
  GRIDQ_FIELD(Service, replica.service);
  GRIDQ_FIELD(Number, replica.number);
  GRIDQ_FIELD(Revision, replica.revision);
  GRIDQ_FIELD(Moved, replica.moved);
}

void map(auto io, Is<JobTasks> auto& some) {
  GRIDQ_FIELD(Job, some.job);
  GRIDQ_FIELD(Tasks, some.tasks);
}

void map(auto io, Is<JobTerms> auto& terms) {
  GRIDQ_FIELD(Name, terms.name);
  GRIDQ_FIELD(JobClass, terms.job_class);
  GRIDQ_FIELD(Deadline, terms.deadline);
  GRIDQ_FIELD(Expire, terms.expire);
  GRIDQ_FIELD(Requirements, terms.requirements);
  GRIDQ_FIELD(Tasks, terms.tasks);
  GRIDQ_FIELD(Retries, terms.retries);
  GRIDQ_FIELD(After, terms.after);
  GRIDQ_FIELD(InputSize, terms.input_size);
  GRIDQ_FIELD(Replica, terms.replica);
  GRIDQ_FIELD(Type, terms.type);
  GRIDQ_FIELD(DataSize, terms.data_size);
  GRIDQ_FIELD(User, terms.user);
  GRIDQ_FIELD(TimeLimit, terms.time_limit);
  GRIDQ_FIELD(NoPause, terms.no_pause);
  GRIDQ_FIELD(Priority, terms.priority);
  GRIDQ_FIELD(MaxRunning, terms.max_running);
  GRIDQ_FIELD(Held, terms.held);
  GRIDQ_FIELD(NotBefore, terms.not_before);
  GRIDQ_FIELD(Front, terms.front);
  GRIDQ_FIELD(AfterEach, terms.after_each);
  GRIDQ_FIELD(AfterAny, terms.after_any);
  GRIDQ_FIELD(Excused, terms.excused);
  GRIDQ_FIELD(RetryOf, terms.retry_of);
  GRIDQ_FIELD(Restartable, terms.restartable);
  GRIDQ_FIELD(HasCheckpoints, terms.has_checkpoints);
  GRIDQ_FIELD(Notes, terms.notes);
  GRIDQ_FIELD(Budget, terms.budget);
}

void map(auto io, Is<ProcessLimit> auto& limit) {
  GRIDQ_FIELD(Resource, limit.resource);
  GRIDQ_FIELD(Soft, limit.soft);
  GRIDQ_FIELD(Hard, limit.hard);
}

void map(auto io, Is<Shell> auto& shell) {
  GRIDQ_FIELD(Machine, shell.machine);
  GRIDQ_FIELD(Umask, shell.umask);
  GRIDQ_FIELD(Niceness, shell.niceness);
  GRIDQ_FIELD(Limits, shell.limits);
  GRIDQ_FIELD(Cpus, shell.cpus);
}

void map(auto io, Is<Command> auto& command) {
  GRIDQ_FIELD(Arguments, command.arguments);
  GRIDQ_FIELD(Environment, command.environment);
  GRIDQ_FIELD(InheritEnvironment, command.inherit_environment);
  GRIDQ_FIELD(Folder, command.folder);
  GRIDQ_FIELD(Inputs, command.inputs);
  GRIDQ_FIELD(Outputs, command.outputs);
  GRIDQ_FIELD(TimeLimit, command.time_limit);
  GRIDQ_FIELD(LogLimit, command.log_limit);
  GRIDQ_FIELD(Image, command.image);
  GRIDQ_FIELD(Shell, command.shell);
  GRIDQ_FIELD(Grace, command.grace);
  GRIDQ_FIELD(WarningSignal, command.warning_signal);
  GRIDQ_FIELD(WarningLead, command.warning_lead);
  GRIDQ_FIELD(Checkpoints, command.checkpoints);
  GRIDQ_FIELD(MemoryLimit, command.memory_limit);
  GRIDQ_FIELD(Script, command.script);
  GRIDQ_FIELD(HasStdin, command.has_stdin);
  GRIDQ_FIELD(RelaysSignals, command.relays_signals);
}

void map(auto io, Is<Tries> auto& tries) {
  GRIDQ_FIELD(Dispatches, tries.dispatches);
  GRIDQ_FIELD(Starts, tries.starts);
  GRIDQ_FIELD(Failures, tries.failures);
  GRIDQ_FIELD(InfrastructureFailures, tries.infrastructure_failures);
  GRIDQ_FIELD(Restarts, tries.restarts);
  GRIDQ_FIELD(Memory, tries.memory);
  GRIDQ_FIELD(Cost, tries.cost);
  GRIDQ_FIELD(Allowance, tries.allowance);
}

void map(auto io, Is<Rationale> auto& rationale) {
  GRIDQ_FIELD(Candidates, rationale.candidates);
  GRIDQ_FIELD(Service, rationale.service);
  GRIDQ_FIELD(Wait, rationale.wait);
  GRIDQ_FIELD(Learned, rationale.learned);
  GRIDQ_FIELD(RunnerUp, rationale.runner_up);
  GRIDQ_FIELD(RunnerUpResponse, rationale.runner_up_response);
  GRIDQ_FIELD(Price, rationale.price);
  GRIDQ_FIELD(Risk, rationale.risk);
}

void map(auto io, Is<PastAttempt> auto& attempt) {
  GRIDQ_FIELD(Number, attempt.number);
  GRIDQ_FIELD(Resource, attempt.resource);
  GRIDQ_FIELD(Started, attempt.started);
  GRIDQ_FIELD(Ended, attempt.ended);
  GRIDQ_FIELD(Ending, attempt.ending);
  GRIDQ_FIELD(Usage, attempt.usage);
}

void map(auto io, Is<TaskRecord> auto& record) {
  GRIDQ_FIELD(Job, record.job);
  GRIDQ_FIELD(Tasks, record.tasks);
  GRIDQ_FIELD(State, record.state);
  GRIDQ_FIELD(Tries, record.tries);
  GRIDQ_FIELD(Resource, record.resource);
  GRIDQ_FIELD(UnderWay, record.under_way);
  GRIDQ_FIELD(Late, record.late);
  GRIDQ_FIELD(Ending, record.ending);
  GRIDQ_FIELD(Usage, record.usage);
  GRIDQ_FIELD(Rationale, record.rationale);
  GRIDQ_FIELD(Paused, record.paused);
  GRIDQ_FIELD(PausedFor, record.paused_for);
  GRIDQ_FIELD(Opening, record.opening);
  GRIDQ_FIELD(Started, record.started);
  GRIDQ_FIELD(Ended, record.ended);
  GRIDQ_FIELD(Earlier, record.earlier);
  GRIDQ_FIELD(CancelledFor, record.cancelled_for);
  GRIDQ_FIELD(Fate, record.fate);
}

}  // namespace gridq::codec
