// The values of pool.capnp, which explains each field.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "messages/quantity.hpp"

namespace gridq {

struct WorkerRecord {
  enum class Stage : std::uint8_t { starting, running, stopping };

  std::uint32_t number = 0;
  std::uint64_t token = 0;
  Stage stage{};
  Duration age;
  Duration billed;
};

struct PoolRecord {
  std::string name;
  std::vector<WorkerRecord> workers;
  double spent = 0;
  std::uint32_t deliveries = 0;
  Duration delay;
  Duration delay_deviation;
  bool drained = false;
  bool is_slurm = false;
  std::string stop;
  std::vector<std::string> machines;
  double price = 0;
  std::uint32_t cores = 0;
};

struct PoolStatus {
  std::string name;
  std::uint32_t starting = 0;
  std::uint32_t running = 0;
  std::uint32_t stopping = 0;
  std::uint32_t max_workers = 0;
  double price = 0;
  double spent = 0;
  double max_spend = 0;
  Duration delay;
  std::string remark;
};

}  // namespace gridq
