// The structs of agent.capnp that other schemas use too.
#pragma once

#include "messages/agent.hpp"
#include "messages/codec/mapping.hpp"

namespace gridq::codec {

void map(auto io, Is<Capacity> auto& capacity) {
  GRIDQ_FIELD(Cores, capacity.cores);
  GRIDQ_FIELD(Memory, capacity.memory);
  GRIDQ_FIELD(Gpus, capacity.gpus);
  GRIDQ_FIELD(Tags, capacity.tags);
  GRIDQ_FIELD(Machine, capacity.machine);
  GRIDQ_FIELD(Shared, capacity.shared);
  GRIDQ_FIELD(Enforcement, capacity.enforcement);
  GRIDQ_FIELD(Processors, capacity.processors);
  GRIDQ_FIELD(Pooled, capacity.pooled);
  GRIDQ_FIELD(Pauses, capacity.pauses);
  GRIDQ_FIELD(StreamVersion, capacity.stream_version);
  GRIDQ_FIELD(CommandVersion, capacity.command_version);
  GRIDQ_FIELD(Cache, capacity.cache);
  GRIDQ_FIELD(FileView, capacity.file_view);
  GRIDQ_FIELD(Price, capacity.price);
}

void map(auto io, Is<Needs> auto& needs) {
  GRIDQ_FIELD(Cpus, needs.cpus);
  GRIDQ_FIELD(Memory, needs.memory);
  GRIDQ_FIELD(Gpus, needs.gpus);
  GRIDQ_FIELD(Millicores, needs.millicores);
  GRIDQ_FIELD(GpuShare, needs.gpu_share);
}

void map(auto io, Is<Ending> auto& ending) {
  GRIDQ_FIELD(Kind, ending.kind);
  GRIDQ_FIELD(Code, ending.code);
  GRIDQ_FIELD(Detail, ending.detail);
  GRIDQ_FIELD(LackedMemory, ending.lacked_memory);
}

void map(auto io, Is<Usage> auto& usage) {
  GRIDQ_FIELD(Wall, usage.wall);
  GRIDQ_FIELD(Cpu, usage.cpu);
  GRIDQ_FIELD(PeakMemory, usage.peak_memory);
  GRIDQ_FIELD(MeanMemory, usage.mean_memory);
  GRIDQ_FIELD(Service, usage.service);
  GRIDQ_FIELD(Queued, usage.queued);
  GRIDQ_FIELD(Paused, usage.paused);
}

}  // namespace gridq::codec
