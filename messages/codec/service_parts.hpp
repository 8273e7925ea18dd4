// The structs of service.capnp, which the client's schema uses.
#pragma once

#include "messages/codec/job_parts.hpp"
#include "messages/service.hpp"

namespace gridq::codec {

void map(auto io, Is<ServiceLimit> auto& limit) {
  GRIDQ_FIELD(Service, limit.service);
  GRIDQ_FIELD(Most, limit.most);
}

void map(auto io, Is<ServiceSpec> auto& spec) {
  GRIDQ_FIELD(Name, spec.name);
  GRIDQ_FIELD(Replicas, spec.replicas);
  GRIDQ_FIELD(Command, spec.command);
  GRIDQ_FIELD(Requirements, spec.requirements);
  GRIDQ_FIELD(Limits, spec.limits);
  GRIDQ_FIELD(Warmup, spec.warmup);
  GRIDQ_FIELD(Revision, spec.revision);
  GRIDQ_FIELD(Suspended, spec.suspended);
  GRIDQ_FIELD(User, spec.user);
}

void map(auto io, Is<Rescheduling> auto& settings) {
  GRIDQ_FIELD(Policy, settings.policy);
  GRIDQ_FIELD(Interval, settings.interval);
  GRIDQ_FIELD(Cooldown, settings.cooldown);
  GRIDQ_FIELD(MovesPerHour, settings.moves_per_hour);
  GRIDQ_FIELD(High, settings.high);
  GRIDQ_FIELD(Low, settings.low);
  GRIDQ_FIELD(Smoothing, settings.smoothing);
  GRIDQ_FIELD(Model, settings.model);
}

void map(auto io, Is<ApplyServices> auto& apply) {
  GRIDQ_FIELD(Services, apply.services);
  GRIDQ_FIELD(HasRescheduling, apply.has_rescheduling);
  GRIDQ_FIELD(Rescheduling, apply.rescheduling);
}

void map(auto io, Is<ServicesApplied> auto& applied) {
  GRIDQ_FIELD(Effects, applied.effects);
  GRIDQ_FIELD(Warnings, applied.warnings);
}

void map(auto io, Is<AdjustService> auto& adjust) {
  GRIDQ_FIELD(Name, adjust.name);
  GRIDQ_FIELD(Action, adjust.action);
  GRIDQ_FIELD(Replicas, adjust.replicas);
}

void map(auto io, Is<Rebalance> auto& rebalance) { GRIDQ_FIELD(DryRun, rebalance.dry_run); }

void map(auto io, Is<ReplicaMove> auto& move) {
  GRIDQ_FIELD(Service, move.service);
  GRIDQ_FIELD(Number, move.number);
  GRIDQ_FIELD(From, move.from);
  GRIDQ_FIELD(To, move.to);
  GRIDQ_FIELD(Reason, move.reason);
}

void map(auto io, Is<Rebalanced> auto& pass) {
  GRIDQ_FIELD(Policy, pass.policy);
  GRIDQ_FIELD(Moves, pass.moves);
  GRIDQ_FIELD(Remark, pass.remark);
}

void map(auto io, Is<TrainRescheduler> auto& request) {
  GRIDQ_FIELD(Exploration, request.exploration);
  GRIDQ_FIELD(Interval, request.interval);
  GRIDQ_FIELD(Last, request.last);
}

void map(auto io, Is<ReschedulerTrained> auto& learned) {
  GRIDQ_FIELD(Attempts, learned.attempts);
  GRIDQ_FIELD(Reward, learned.reward);
  GRIDQ_FIELD(Model, learned.model);
}

void map(auto io, Is<ReplicaStatus> auto& run) {
  GRIDQ_FIELD(Number, run.number);
  GRIDQ_FIELD(State, run.state);
  GRIDQ_FIELD(Job, run.job);
  GRIDQ_FIELD(Resource, run.resource);
  GRIDQ_FIELD(Restarts, run.restarts);
  GRIDQ_FIELD(Cpu, run.cpu);
  GRIDQ_FIELD(Demand, run.demand);
  GRIDQ_FIELD(Memory, run.memory);
  GRIDQ_FIELD(Remark, run.remark);
  GRIDQ_FIELD(Revision, run.revision);
  GRIDQ_FIELD(Failing, run.failing);
}

void map(auto io, Is<ServiceStatus> auto& service) {
  GRIDQ_FIELD(Name, service.name);
  GRIDQ_FIELD(Replicas, service.replicas);
  GRIDQ_FIELD(Revision, service.revision);
  GRIDQ_FIELD(Suspended, service.suspended);
  GRIDQ_FIELD(Cores, service.cores);
  GRIDQ_FIELD(Memory, service.memory);
  GRIDQ_FIELD(Moves, service.moves);
  GRIDQ_FIELD(Runs, service.runs);
}

}  // namespace gridq::codec
