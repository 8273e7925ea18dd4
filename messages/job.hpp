// The values of job.capnp, which explains each field.
#pragma once

#include "messages/agent.hpp"

namespace gridq {

struct TaskRange {
  std::uint32_t first = 0;
  std::uint32_t last = 0;

  auto operator<=>(const TaskRange&) const = default;
  std::uint64_t size() const { return std::uint64_t{last} - first + 1; }
};

inline constexpr TaskRange all_tasks{0, std::numeric_limits<std::uint32_t>::max()};

inline constexpr std::uint64_t most_tasks = 10'000'000;

struct Requirements {
  Needs needs;
  std::vector<std::string> tags;
  std::string folder;
  std::string machine;
  std::string resource;
  std::uint8_t command_version = plain_commands;

  auto operator<=>(const Requirements&) const = default;
};

struct ReplicaOf {
  std::string service;
  std::uint32_t number = 0;
  std::uint32_t revision = 0;
  bool moved = false;
};

struct JobTasks {
  JobId job{};
  std::vector<TaskRange> tasks;
};

inline constexpr double no_budget = std::numeric_limits<double>::infinity();

struct JobTerms {
  std::string name;
  ClassId job_class{};
  Duration deadline = forever;
  Duration expire = forever;
  Requirements requirements;
  std::vector<TaskRange> tasks{TaskRange{}};
  std::uint32_t retries = 0;
  std::vector<JobId> after;
  Bytes input_size;
  ReplicaOf replica;
  std::string type;
  Bytes data_size;
  std::string user;
  Duration time_limit = forever;
  bool no_pause = false;
  std::int32_t priority = 0;
  std::uint32_t max_running = 0;
  std::vector<TaskRange> held;
  Duration not_before;
  bool front = false;
  std::vector<JobId> after_each;
  std::vector<JobId> after_any;
  std::vector<JobTasks> excused;
  JobId retry_of{};
  bool restartable = false;
  bool has_checkpoints = false;
  std::vector<std::string> notes;
  double budget = no_budget;
};

struct ProcessLimit {
  std::uint32_t resource = 0;
  std::uint64_t soft = 0;
  std::uint64_t hard = 0;
};

struct Shell {
  std::string machine;
  std::uint16_t umask = 0;
  std::int32_t niceness = 0;
  std::vector<ProcessLimit> limits;
  std::vector<std::uint32_t> cpus;
};

struct Command {
  std::vector<std::string> arguments;
  std::vector<std::string> environment;
  bool inherit_environment = true;
  std::string folder;
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  Duration time_limit = forever;
  Bytes log_limit{16'000'000'000};
  std::string image;
  Shell shell;
  Duration grace{3};
  std::string warning_signal;
  Duration warning_lead;
  std::vector<std::string> checkpoints;
  Bytes memory_limit;
  std::string script;
  bool has_stdin = false;
  bool relays_signals = false;
};

/// Resources that can run an image have this tag, and commands with an image require it.
inline constexpr std::string_view container_tag = "container";

enum class TaskState : std::uint8_t { waiting, running, completed, failed, cancelled, expired };

constexpr bool is_final(TaskState state) { return state > TaskState::running; }

struct Tries {
  std::uint32_t dispatches = 0;
  std::uint32_t starts = 0;
  std::uint32_t failures = 0;
  std::uint32_t infrastructure_failures = 0;
  std::uint32_t restarts = 0;
  Bytes memory;
  double cost = 0;
  double allowance = 0;
};

struct Rationale {
  std::uint32_t candidates = 0;
  Duration service;
  Duration wait;
  double learned = 0;
  std::string runner_up;
  Duration runner_up_response;
  Duration price;
  Duration risk;
};

struct PastAttempt {
  std::uint32_t number = 0;
  std::string resource;
  double started = 0;
  double ended = 0;
  Ending ending;
  Usage usage;
};

struct TaskRecord {
  JobId job{};
  TaskRange tasks;
  TaskState state{};
  Tries tries;
  std::string resource;
  bool under_way = false;
  bool late = false;
  Ending ending;
  Usage usage;
  Rationale rationale;
  bool paused = false;
  JobId paused_for{};
  std::uint64_t opening = 0;
  double started = 0;
  double ended = 0;
  std::vector<PastAttempt> earlier;
  JobId cancelled_for{};
  TaskState fate{};
};

}  // namespace gridq
