// The values of service.capnp, which explains each field.
#pragma once

#include "messages/job.hpp"

namespace gridq {

struct ServiceLimit {
  std::string service;
  std::uint32_t most = 0;
};

struct ServiceSpec {
  std::string name;
  std::uint32_t replicas = 1;
  Command command;
  Requirements requirements;
  std::vector<ServiceLimit> limits;
  Duration warmup{5};
  std::uint32_t revision = 0;
  bool suspended = false;
  std::string user;
};

struct Rescheduling {
  std::string policy;
  Duration interval;
  Duration cooldown;
  std::uint32_t moves_per_hour = 0;
  double high = 0;
  double low = 0;
  std::uint32_t smoothing = 0;
  std::string model;
};

struct ApplyServices {
  std::vector<ServiceSpec> services;
  bool has_rescheduling = false;
  Rescheduling rescheduling;
};

struct ServicesApplied {
  enum class Effect : std::uint8_t { unchanged, created, scaled, updated };

  std::vector<Effect> effects;
  std::vector<std::string> warnings;
};

struct AdjustService {
  enum class Action : std::uint8_t { scale, suspend, resume, remove };

  std::string name;
  Action action{};
  std::uint32_t replicas = 0;
};

struct Rebalance {
  bool dry_run = false;
};

struct ReplicaMove {
  std::string service;
  std::uint32_t number = 0;
  std::string from;
  std::string to;
  std::string reason;
};

struct Rebalanced {
  std::string policy;
  std::vector<ReplicaMove> moves;
  std::string remark;
};

struct TrainRescheduler {
  double exploration = 0;
  Duration interval;
  bool last = false;
};

struct ReschedulerTrained {
  std::uint64_t attempts = 0;
  double reward = 0;
  std::string model;
};

struct ReplicaStatus {
  std::uint32_t number = 0;
  std::string state;
  JobId job{};
  std::string resource;
  std::uint32_t restarts = 0;
  double cpu = 0;
  double demand = 0;
  Bytes memory;
  std::string remark;
  std::uint32_t revision = 0;
  bool failing = false;
};

struct ServiceStatus {
  std::string name;
  std::uint32_t replicas = 0;
  std::uint32_t revision = 0;
  bool suspended = false;
  double cores = 0;
  Bytes memory;
  std::uint64_t moves = 0;
  std::vector<ReplicaStatus> runs;
};

}  // namespace gridq
