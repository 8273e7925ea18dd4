#include "messages/client.hpp"

#include "client.capnp.h"
#include "messages/codec/history_parts.hpp"
#include "messages/codec/job_parts.hpp"
#include "messages/codec/pool_parts.hpp"
#include "messages/codec/service_parts.hpp"
#include "messages/codec/watching_parts.hpp"

namespace gridq {
namespace codec {

void map(auto io, Is<Problem> auto& problem) {
  GRIDQ_FIELD(Message, problem.message);
  GRIDQ_FIELD(BadInput, problem.bad_input);
}

void map(auto io, Is<Done> auto& done) {
  GRIDQ_FIELD(Count, done.count);
  GRIDQ_FIELD(StreamVersion, done.stream_version);
  GRIDQ_FIELD(Warnings, done.warnings);
  GRIDQ_FIELD(CommandVersion, done.command_version);
}

void map(auto io, Is<Target> auto& target) {
  GRIDQ_FIELD(Job, target.job);
  GRIDQ_FIELD(Tasks, target.tasks);
}

void map(auto io, Is<HeldOutputs> auto& held) {
  GRIDQ_FIELD(Token, held.token);
  GRIDQ_FIELD(RemoteHome, held.remote_home);
}

void map(auto io, Is<SweepAxis> auto& axis) {
  GRIDQ_FIELD(Names, axis.names);
  GRIDQ_FIELD(Values, axis.values);
}

void map(auto io, Is<Order> auto& order) {
  GRIDQ_FIELD(Token, order.token);
  GRIDQ_FIELD(Terms, order.terms);
  GRIDQ_FIELD(ClassName, order.class_name);
  GRIDQ_FIELD(DataSizes, order.data_sizes);
  GRIDQ_FIELD(Command, order.command);
  GRIDQ_FIELD(Numbering, order.numbering);
  GRIDQ_FIELD(Lines, order.lines);
  GRIDQ_FIELD(Home, order.home);
  GRIDQ_FIELD(RemoteHome, order.remote_home);
  GRIDQ_FIELD(Earlier, order.earlier);
  GRIDQ_FIELD(Sweep, order.sweep);
  GRIDQ_FIELD(SweepVariables, order.sweep_variables);
}

void map(auto io, Is<Replacement> auto& replacement) {
  GRIDQ_FIELD(Job, replacement.job);
  GRIDQ_FIELD(Retry, replacement.retry);
}

void map(auto io, Is<Retry> auto& retry) {
  GRIDQ_FIELD(Token, retry.token);
  GRIDQ_FIELD(Target, retry.target);
  GRIDQ_FIELD(Replacements, retry.replacements);
  GRIDQ_FIELD(Only, retry.only);
  GRIDQ_FIELD(Follows, retry.follows);
}

void map(auto io, Is<Accepted> auto& accepted) {
  GRIDQ_FIELD(Job, accepted.job);
  GRIDQ_FIELD(Warnings, accepted.warnings);
  GRIDQ_FIELD(Forecast, accepted.forecast);
}

void map(auto io, Is<Upload> auto& upload) {
  GRIDQ_FIELD(Token, upload.token);
  GRIDQ_FIELD(Offset, upload.offset);
  GRIDQ_FIELD(Bytes, upload.bytes);
}

void map(auto io, Is<Find> auto& find) {
  GRIDQ_FIELD(First, find.first);
  GRIDQ_FIELD(Last, find.last);
  GRIDQ_FIELD(NewestOnly, find.newest_only);
  GRIDQ_FIELD(AllUsers, find.all_users);
  GRIDQ_FIELD(Forecasts, find.forecasts);
}

void map(auto io, Is<Counts> auto& counts) {
  GRIDQ_FIELD(Waiting, counts.waiting);
  GRIDQ_FIELD(Running, counts.running);
  GRIDQ_FIELD(Completed, counts.completed);
  GRIDQ_FIELD(Failed, counts.failed);
  GRIDQ_FIELD(Cancelled, counts.cancelled);
  GRIDQ_FIELD(Expired, counts.expired);
  GRIDQ_FIELD(Late, counts.late);
  GRIDQ_FIELD(Paused, counts.paused);
}

void map(auto io, Is<JobInfo> auto& info) {
  GRIDQ_FIELD(Id, info.id);
  GRIDQ_FIELD(User, info.user);
  GRIDQ_FIELD(Terms, info.terms);
  GRIDQ_FIELD(ClassName, info.class_name);
  GRIDQ_FIELD(IsArray, info.is_array);
  GRIDQ_FIELD(Submitted, info.submitted);
  GRIDQ_FIELD(Counts, info.counts);
  GRIDQ_FIELD(HoldsOutputs, info.holds_outputs);
  GRIDQ_FIELD(Ended, info.ended);
  GRIDQ_FIELD(Forecast, info.forecast);
  GRIDQ_FIELD(Cost, info.cost);
}

void map(auto io, Is<Found> auto& found) {
  GRIDQ_FIELD(Jobs, found.jobs);
  GRIDQ_FIELD(More, found.more);
  GRIDQ_FIELD(Matches, found.matches);
}

void map(auto io, Is<Page> auto& page) {
  GRIDQ_FIELD(Target, page.target);
  GRIDQ_FIELD(UnsuccessfulOnly, page.unsuccessful_only);
  GRIDQ_FIELD(States, page.states);
  GRIDQ_FIELD(Resource, page.resource);
  GRIDQ_FIELD(Limit, page.limit);
}

void map(auto io, Is<Records> auto& page) {
  GRIDQ_FIELD(Records, page.records);
  GRIDQ_FIELD(More, page.more);
}

void map(auto io, Is<Watch> auto& watch) {
  GRIDQ_FIELD(Target, watch.target);
  GRIDQ_FIELD(Ended, watch.ended);
  GRIDQ_FIELD(Patience, watch.patience);
}

void map(auto io, Is<Preview> auto& preview) { GRIDQ_FIELD(Order, preview.order); }

void map(auto io, Is<EventPage> auto& page) {
  GRIDQ_FIELD(Events, page.events);
  GRIDQ_FIELD(Jobs, page.jobs);
  GRIDQ_FIELD(Last, page.last);
  GRIDQ_FIELD(Missed, page.missed);
}

void map(auto io, Is<Await> auto& await) {
  GRIDQ_FIELD(Jobs, await.jobs);
  GRIDQ_FIELD(Patience, await.patience);
}

void map(auto io, Is<Cancel> auto& cancel) { GRIDQ_FIELD(Target, cancel.target); }

void map(auto io, Is<Pick> auto& pick) {
  GRIDQ_FIELD(First, pick.first);
  GRIDQ_FIELD(Last, pick.last);
  GRIDQ_FIELD(NewestOnly, pick.newest_only);
  GRIDQ_FIELD(Tasks, pick.tasks);
}

void map(auto io, Is<ChangeJobs> auto& change) {
  GRIDQ_FIELD(Picks, change.picks);
  GRIDQ_FIELD(AllUsers, change.all_users);
  GRIDQ_FIELD(Action, change.action);
  GRIDQ_FIELD(Fields, change.fields);
  GRIDQ_FIELD(Terms, change.terms);
  GRIDQ_FIELD(Signal, change.signal);
}

void map(auto io, Is<PauseStarts> auto& pause) { GRIDQ_FIELD(Paused, pause.paused); }

void map(auto io, Is<Read> auto& read) {
  GRIDQ_FIELD(Job, read.task.job);
  GRIDQ_FIELD(Task, read.task.task);
  GRIDQ_FIELD(Attempt, read.attempt);
  GRIDQ_FIELD(OutOffset, read.out_offset);
  GRIDQ_FIELD(ErrOffset, read.err_offset);
  GRIDQ_FIELD(Follow, read.follow);
  GRIDQ_FIELD(Only, read.only);
  GRIDQ_FIELD(Tail, read.tail);
}

void map(auto io, Is<Fetch> auto& fetch) {
  GRIDQ_FIELD(Job, fetch.job);
  GRIDQ_FIELD(Offset, fetch.offset);
  GRIDQ_FIELD(StreamVersion, fetch.stream_version);
}

void map(auto io, Is<Output> auto& output) {
  GRIDQ_FIELD(Attempt, output.attempt);
  GRIDQ_FIELD(Out, output.out);
  GRIDQ_FIELD(Err, output.err);
  GRIDQ_FIELD(More, output.more);
}

void map(auto io, Is<Explain> auto& explain) {
  GRIDQ_FIELD(Job, explain.task.job);
  GRIDQ_FIELD(Task, explain.task.task);
}

void map(auto io, Is<Explanation> auto& explanation) {
  GRIDQ_FIELD(Record, explanation.record);
  GRIDQ_FIELD(Reason, explanation.reason);
}

void map(auto io, Is<AgentStatus> auto& agent) {
  GRIDQ_FIELD(Name, agent.name);
  GRIDQ_FIELD(Role, agent.role);
  GRIDQ_FIELD(State, agent.state);
  GRIDQ_FIELD(Remark, agent.remark);
  GRIDQ_FIELD(Capacity, agent.capacity);
  GRIDQ_FIELD(Counts, agent.counts);
  GRIDQ_FIELD(Neighbours, agent.neighbours);
  GRIDQ_FIELD(Shares, agent.shares);
  GRIDQ_FIELD(Used, agent.used);
  GRIDQ_FIELD(Pool, agent.pool);
}

void map(auto io, Is<ClassStatus> auto& status) {
  GRIDQ_FIELD(Name, status.name);
  GRIDQ_FIELD(Deadline, status.deadline);
  GRIDQ_FIELD(Weight, status.weight);
  GRIDQ_FIELD(Reserve, status.reserve);
  GRIDQ_FIELD(Counts, status.counts);
  GRIDQ_FIELD(Cpu, status.cpu);
}

void map(auto io, Is<UserStatus> auto& user) {
  GRIDQ_FIELD(Name, user.name);
  GRIDQ_FIELD(Share, user.share);
  GRIDQ_FIELD(Cpus, user.cpus);
  GRIDQ_FIELD(Gpus, user.gpus);
  GRIDQ_FIELD(MaxCpus, user.max_cpus);
  GRIDQ_FIELD(MaxGpus, user.max_gpus);
  GRIDQ_FIELD(RecentUse, user.recent_use);
}

void map(auto io, Is<Status> auto& status) {
  GRIDQ_FIELD(Placement, status.placement);
  GRIDQ_FIELD(Sharing, status.sharing);
  GRIDQ_FIELD(Agents, status.agents);
  GRIDQ_FIELD(Classes, status.classes);
  GRIDQ_FIELD(Services, status.services);
  GRIDQ_FIELD(Rescheduler, status.rescheduler);
  GRIDQ_FIELD(Trouble, status.trouble);
  GRIDQ_FIELD(Dropped, status.dropped);
  GRIDQ_FIELD(OutputTrouble, status.output_trouble);
  GRIDQ_FIELD(StartsPaused, status.starts_paused);
  GRIDQ_FIELD(Users, status.users);
  GRIDQ_FIELD(Pools, status.pools);
}

void map(auto io, Is<Admit> auto& admit) {
  GRIDQ_FIELD(Name, admit.name);
  GRIDQ_FIELD(Role, admit.role);
  GRIDQ_FIELD(Key, admit.key);
}

void map(auto io, Is<Admitted> auto& admitted) {
  GRIDQ_FIELD(Address, admitted.address);
  GRIDQ_FIELD(Config, admitted.config);
}

void map(auto io, Is<Revoke> auto& revoke) { GRIDQ_FIELD(Name, revoke.name); }

void map(auto io, Is<Drain> auto& drain) {
  GRIDQ_FIELD(Name, drain.name);
  GRIDQ_FIELD(Drained, drain.drained);
}

void map(auto /*io*/, Is<GetLearned> auto& /*request*/) {}

void map(auto io, Is<LearnedState> auto& state) { GRIDQ_FIELD(Text, state.text); }

void map(auto /*io*/, Is<GetStatus> auto& /*request*/) {}

void map(auto io, Is<Request> auto& request) {
  GRIDQ_FIELD(Number, request.number);
  GRIDQ_FIELD(Caller, request.caller);
  GRIDQ_CASE(Order, request.question);
  GRIDQ_CASE(Retry, request.question);
  GRIDQ_CASE(Upload, request.question);
  GRIDQ_CASE(Find, request.question);
  GRIDQ_CASE(Page, request.question);
  GRIDQ_CASE(Watch, request.question);
  GRIDQ_CASE(Cancel, request.question);
  GRIDQ_CASE(Read, request.question);
  GRIDQ_CASE(Fetch, request.question);
  GRIDQ_CASE(Explain, request.question);
  GRIDQ_CASE(GetStatus, request.question);
  GRIDQ_CASE(Admit, request.question);
  GRIDQ_CASE(Revoke, request.question);
  GRIDQ_CASE(Drain, request.question);
  GRIDQ_CASE(ApplyServices, request.question);
  GRIDQ_CASE(AdjustService, request.question);
  GRIDQ_CASE(Rebalance, request.question);
  GRIDQ_CASE(TrainRescheduler, request.question);
  GRIDQ_CASE(Await, request.question);
  GRIDQ_CASE(QueryHistory, request.question);
  GRIDQ_CASE(Import, request.question);
  GRIDQ_CASE(SetClassifiers, request.question);
  GRIDQ_CASE(ChangeJobs, request.question);
  GRIDQ_CASE(PauseStarts, request.question);
  GRIDQ_CASE(GetLearned, request.question);
  GRIDQ_CASE(Search, request.question);
  GRIDQ_CASE(Describe, request.question);
  GRIDQ_CASE(Preview, request.question);
  GRIDQ_CASE(ReadEvents, request.question);
  GRIDQ_CASE(GetOverview, request.question);
}

void map(auto io, Is<Reply> auto& reply) {
  GRIDQ_FIELD(Number, reply.number);
  GRIDQ_CASE(Problem, reply.answer);
  GRIDQ_CASE(Done, reply.answer);
  GRIDQ_CASE(Accepted, reply.answer);
  GRIDQ_CASE(Found, reply.answer);
  GRIDQ_CASE(Records, reply.answer);
  GRIDQ_CASE(Counts, reply.answer);
  GRIDQ_CASE(Output, reply.answer);
  GRIDQ_CASE(Explanation, reply.answer);
  GRIDQ_CASE(Status, reply.answer);
  GRIDQ_CASE(Admitted, reply.answer);
  GRIDQ_CASE(ServicesApplied, reply.answer);
  GRIDQ_CASE(Rebalanced, reply.answer);
  GRIDQ_CASE(ReschedulerTrained, reply.answer);
  GRIDQ_CASE(HistoryPage, reply.answer);
  GRIDQ_CASE(LearnedState, reply.answer);
  GRIDQ_CASE(Description, reply.answer);
  GRIDQ_CASE(EventPage, reply.answer);
  GRIDQ_CASE(Overview, reply.answer);
}

}  // namespace codec

GRIDQ_ROOT(PoolRecord)
GRIDQ_ROOT(Request)
GRIDQ_ROOT(Reply)
GRIDQ_ROOT(Order)
GRIDQ_ROOT(JobInfo)
GRIDQ_ROOT(EventBatch)
GRIDQ_ROOT(HistoryRecord)
GRIDQ_ROOT(ServiceSpec)
GRIDQ_ROOT(Rescheduling)

}  // namespace gridq
