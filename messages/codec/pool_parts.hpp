#pragma once

#include "messages/codec/mapping.hpp"
#include "messages/pool.hpp"

namespace gridq::codec {

void map(auto io, Is<WorkerRecord> auto& worker) {
  GRIDQ_FIELD(Number, worker.number);
  GRIDQ_FIELD(Token, worker.token);
  GRIDQ_FIELD(Stage, worker.stage);
  GRIDQ_FIELD(Age, worker.age);
  GRIDQ_FIELD(Billed, worker.billed);
}

void map(auto io, Is<PoolRecord> auto& pool) {
  GRIDQ_FIELD(Name, pool.name);
  GRIDQ_FIELD(Workers, pool.workers);
  GRIDQ_FIELD(Spent, pool.spent);
  GRIDQ_FIELD(Deliveries, pool.deliveries);
  GRIDQ_FIELD(Delay, pool.delay);
  GRIDQ_FIELD(DelayDeviation, pool.delay_deviation);
  GRIDQ_FIELD(Drained, pool.drained);
  GRIDQ_FIELD(IsSlurm, pool.is_slurm);
  GRIDQ_FIELD(Stop, pool.stop);
  GRIDQ_FIELD(Machines, pool.machines);
  GRIDQ_FIELD(Price, pool.price);
  GRIDQ_FIELD(Cores, pool.cores);
}

void map(auto io, Is<PoolStatus> auto& pool) {
  GRIDQ_FIELD(Name, pool.name);
  GRIDQ_FIELD(Starting, pool.starting);
  GRIDQ_FIELD(Running, pool.running);
  GRIDQ_FIELD(Stopping, pool.stopping);
  GRIDQ_FIELD(MaxWorkers, pool.max_workers);
  GRIDQ_FIELD(Price, pool.price);
  GRIDQ_FIELD(Spent, pool.spent);
  GRIDQ_FIELD(MaxSpend, pool.max_spend);
  GRIDQ_FIELD(Delay, pool.delay);
  GRIDQ_FIELD(Remark, pool.remark);
}

}  // namespace gridq::codec
