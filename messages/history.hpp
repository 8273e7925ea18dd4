// The values of history.capnp, which explains each field.
#pragma once

#include "messages/job.hpp"

namespace gridq {

struct NodeLoad {
  std::string resource;
  double load = 0;

  bool operator==(const NodeLoad&) const = default;
};

struct HistoryRecord {
  TaskId task;
  std::string name;
  std::string type;
  std::string class_name;
  Needs needs;
  std::vector<std::string> tags;
  Bytes data_size;
  Bytes sent_size;
  Bytes output_size;

  double submitted = 0;
  Duration deadline = forever;
  Duration blocked;
  Duration response;
  TaskState state = TaskState::completed;
  Usage usage;

  std::string resource;
  Bytes node_memory;
  std::uint32_t node_processors = 0;
  std::uint32_t node_cores = 0;

  std::string placement;
  std::vector<NodeLoad> loads;

  std::string user;
  Duration time_limit = forever;
  std::vector<JobId> after;
  bool no_pause = false;
  double cost = 0;
  double budget = no_budget;
};

struct QueryHistory {
  std::uint64_t after = 0;
  std::vector<std::string> names;
  std::uint64_t latest = 0;
  bool cut_short = false;
};

struct HistoryPage {
  std::vector<HistoryRecord> records;
  std::uint64_t last = 0;
  bool more = false;
};

struct Import {
  std::string token;
  std::vector<HistoryRecord> records;
};

struct SetClassifiers {
  std::string classifiers;
};

}  // namespace gridq
