// The structs of history.capnp, which the client's schema uses.
#pragma once

#include "messages/codec/agent_parts.hpp"
#include "messages/history.hpp"

namespace gridq::codec {

void map(auto io, Is<NodeLoad> auto& load) {
  GRIDQ_FIELD(Resource, load.resource);
  GRIDQ_FIELD(Load, load.load);
}

void map(auto io, Is<HistoryRecord> auto& record) {
  GRIDQ_FIELD(Job, record.task.job);
  GRIDQ_FIELD(Task, record.task.task);
  GRIDQ_FIELD(Name, record.name);
  GRIDQ_FIELD(Type, record.type);
  GRIDQ_FIELD(ClassName, record.class_name);
  GRIDQ_FIELD(Needs, record.needs);
  GRIDQ_FIELD(Tags, record.tags);
  GRIDQ_FIELD(DataSize, record.data_size);
  GRIDQ_FIELD(SentSize, record.sent_size);
  GRIDQ_FIELD(OutputSize, record.output_size);
  GRIDQ_FIELD(Submitted, record.submitted);
  GRIDQ_FIELD(Deadline, record.deadline);
  GRIDQ_FIELD(Blocked, record.blocked);
  GRIDQ_FIELD(Response, record.response);
  GRIDQ_FIELD(State, record.state);
  GRIDQ_FIELD(Usage, record.usage);
  GRIDQ_FIELD(Resource, record.resource);
  GRIDQ_FIELD(NodeMemory, record.node_memory);
  GRIDQ_FIELD(NodeProcessors, record.node_processors);
  GRIDQ_FIELD(NodeCores, record.node_cores);
  GRIDQ_FIELD(Placement, record.placement);
  GRIDQ_FIELD(Loads, record.loads);
  GRIDQ_FIELD(User, record.user);
  GRIDQ_FIELD(TimeLimit, record.time_limit);
  GRIDQ_FIELD(After, record.after);
  GRIDQ_FIELD(NoPause, record.no_pause);
  GRIDQ_FIELD(Cost, record.cost);
  GRIDQ_FIELD(Budget, record.budget);
}

void map(auto io, Is<QueryHistory> auto& query) {
  GRIDQ_FIELD(After, query.after);
  GRIDQ_FIELD(Names, query.names);
  GRIDQ_FIELD(Latest, query.latest);
  GRIDQ_FIELD(CutShort, query.cut_short);
}

void map(auto io, Is<HistoryPage> auto& page) {
  GRIDQ_FIELD(Records, page.records);
  GRIDQ_FIELD(Last, page.last);
  GRIDQ_FIELD(More, page.more);
}

void map(auto io, Is<Import> auto& request) {
  GRIDQ_FIELD(Token, request.token);
  GRIDQ_FIELD(Records, request.records);
}

void map(auto io, Is<SetClassifiers> auto& request) {
  GRIDQ_FIELD(Classifiers, request.classifiers);
}

}  // namespace gridq::codec
