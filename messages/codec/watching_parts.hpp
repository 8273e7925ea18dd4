// The structs of watching.capnp.
#pragma once

#include "messages/codec/job_parts.hpp"
#include "messages/watching.hpp"

namespace gridq::codec {

void map(auto io, Is<EndForecast> auto& forecast) {
  GRIDQ_FIELD(Basis, forecast.basis);
  GRIDQ_FIELD(Start, forecast.start);
  GRIDQ_FIELD(End, forecast.end);
  GRIDQ_FIELD(Earliest, forecast.earliest);
  GRIDQ_FIELD(Latest, forecast.latest);
  GRIDQ_FIELD(TimeLeft, forecast.time_left);
  GRIDQ_FIELD(AtRisk, forecast.at_risk);
  GRIDQ_FIELD(MoreSlots, forecast.more_slots);
  GRIDQ_FIELD(TaskTime, forecast.task_time);
  GRIDQ_FIELD(Cost, forecast.cost);
}

void map(auto io, Is<Search> auto& search) {
  GRIDQ_FIELD(First, search.first);
  GRIDQ_FIELD(Last, search.last);
  GRIDQ_FIELD(States, search.states);
  GRIDQ_FIELD(User, search.user);
  GRIDQ_FIELD(Name, search.name);
  GRIDQ_FIELD(Text, search.text);
  GRIDQ_FIELD(Resource, search.resource);
  GRIDQ_FIELD(Since, search.since);
  GRIDQ_FIELD(Until, search.until);
  GRIDQ_FIELD(Skip, search.skip);
  GRIDQ_FIELD(Limit, search.limit);
}

void map(auto io, Is<Describe> auto& describe) {
  GRIDQ_FIELD(Job, describe.task.job);
  GRIDQ_FIELD(Task, describe.task.task);
}

void map(auto io, Is<Description> auto& description) {
  GRIDQ_FIELD(Record, description.record);
  GRIDQ_FIELD(Arguments, description.arguments);
  GRIDQ_FIELD(Line, description.line);
  GRIDQ_FIELD(Folder, description.folder);
  GRIDQ_FIELD(IsStaged, description.is_staged);
  GRIDQ_FIELD(Inputs, description.inputs);
  GRIDQ_FIELD(Outputs, description.outputs);
  GRIDQ_FIELD(Image, description.image);
  GRIDQ_FIELD(Environment, description.environment);
}

void map(auto io, Is<Event> auto& event) {
  GRIDQ_FIELD(Number, event.number);
  GRIDQ_FIELD(Time, event.time);
  GRIDQ_FIELD(Kind, event.kind);
  GRIDQ_FIELD(Job, event.job);
  GRIDQ_FIELD(Tasks, event.tasks);
  GRIDQ_FIELD(State, event.state);
  GRIDQ_FIELD(Late, event.late);
  GRIDQ_FIELD(Attempt, event.attempt);
  GRIDQ_FIELD(Started, event.started);
  GRIDQ_FIELD(Resource, event.resource);
  GRIDQ_FIELD(Ending, event.ending);
}

void map(auto io, Is<EventBatch> auto& batch) { GRIDQ_FIELD(Events, batch.events); }

void map(auto io, Is<ReadEvents> auto& read) {
  GRIDQ_FIELD(After, read.after);
  GRIDQ_FIELD(FromNow, read.from_now);
  GRIDQ_FIELD(Follow, read.follow);
}

void map(auto io, Is<UserLoad> auto& load) {
  GRIDQ_FIELD(User, load.user);
  GRIDQ_FIELD(Used, load.used);
  GRIDQ_FIELD(Running, load.running);
  GRIDQ_FIELD(Waiting, load.waiting);
}

void map(auto io, Is<Stint> auto& stint) {
  GRIDQ_FIELD(Job, stint.task.job);
  GRIDQ_FIELD(Task, stint.task.task);
  GRIDQ_FIELD(Name, stint.name);
  GRIDQ_FIELD(Resource, stint.resource);
  GRIDQ_FIELD(Kind, stint.kind);
  GRIDQ_FIELD(From, stint.from);
  GRIDQ_FIELD(To, stint.to);
  GRIDQ_FIELD(Cpus, stint.cpus);
}

void map(auto /*io*/, Is<GetOverview> auto& /*request*/) {}

void map(auto io, Is<Overview> auto& overview) {
  GRIDQ_FIELD(Now, overview.now);
  GRIDQ_FIELD(Users, overview.users);
  GRIDQ_FIELD(Stints, overview.stints);
  GRIDQ_FIELD(Judged, overview.judged);
  GRIDQ_FIELD(Held, overview.held);
  GRIDQ_FIELD(MedianError, overview.median_error);
}

}  // namespace gridq::codec
