// The values of agent.capnp, which explains each field.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "messages/ids.hpp"
#include "messages/quantity.hpp"

namespace gridq {

enum class Role : std::uint8_t { broker, router, resource, client };

/// Each version of file streams has the records of those before it.
enum StreamVersion : std::uint8_t { plain_files, links_and_times, local_files };

/// What a resource can do with a Command, and a broker with an Order.
enum CommandVersion : std::uint8_t { plain_commands, pipeline_commands };

struct Capacity {
  std::uint32_t cores = 1;
  Bytes memory;
  std::uint32_t gpus = 0;
  std::vector<std::string> tags;
  std::string machine;
  std::vector<std::string> shared;
  std::string enforcement;
  std::uint32_t processors = 0;
  bool pooled = false;
  bool pauses = false;
  std::uint8_t stream_version = plain_files;
  std::uint8_t command_version = plain_commands;
  Bytes cache;
  std::string file_view;
  double price = 0;

  bool operator==(const Capacity&) const = default;
};

struct Advert {
  std::string name;
  Role role{};
  std::uint64_t incarnation = 0;
  std::uint64_t sequence = 0;
  std::vector<AgentId> neighbours;
  Capacity capacity;
  std::string trouble;
  Duration time_left = forever;
};

/// Shares of a GPU are counted in these parts.
inline constexpr std::uint32_t parts_per_gpu = 1000;

struct Needs {
  std::uint32_t cpus = 1;
  Bytes memory;
  std::uint32_t gpus = 0;
  std::uint32_t millicores = 0;
  std::uint16_t gpu_share = 0;

  auto operator<=>(const Needs&) const = default;
  bool is_replica() const { return millicores > 0; }
  double reserved_cores() const { return millicores / 1000.0; }
  std::uint32_t gpu_parts() const {
    return gpus == 1 && gpu_share > 0 && gpu_share < parts_per_gpu ? gpu_share
                                                                   : gpus * parts_per_gpu;
  }
  double gpu_amount() const { return 1.0 * gpu_parts() / parts_per_gpu; }
  bool fit(const Capacity& capacity) const {
    return cpus <= capacity.cores && memory <= capacity.memory && gpus <= capacity.gpus;
  }
};

struct Claim {
  Duration time_left = forever;
  Duration allowed;
  Duration size;
  Duration patience;
  Duration least_run_time;
  Duration turn_time_left;
  Duration turn_length;
  Duration handicap;
  bool borrows = false;
  std::uint16_t user = 0;
  std::int32_t priority = 0;
};

struct Bid {
  double weight = 0;
  Duration waited;
};

struct CacheableFile {
  std::string name;
  std::string digest;
  Bytes size;
  Bytes stream_size;
  std::uint16_t mode = 0;
  std::int64_t modified_seconds = 0;
  std::int64_t modified_nanoseconds = 0;
};

struct Wanted {
  Ticket ticket{};
  std::vector<std::uint32_t> files;
};

struct Stop {
  Ticket ticket{};
};

struct Signal {
  Ticket ticket{};
  std::string name;
};

struct Dispatch {
  AttemptId attempt;
  ClassId job_class{};
  Needs needs;
  Duration time_left = forever;
  Duration return_time;
  Bytes input_size;
  std::string program;
  Duration service;
  ClassKey class_key{};
  Claim claim;
  Bytes usual_memory;
  bool no_pause = false;
  std::uint8_t stream_version = plain_files;
  Bid bid;
  bool restartable = false;
  std::vector<CacheableFile> cacheable;
  Duration paid_time = forever;
};

struct Amend {
  Ticket ticket{};
  Claim claim;
  bool lends = false;
  Duration time_limit;
};

struct Pause {
  Ticket ticket{};
  bool paused = false;
  Ticket overtaker{};
};

struct Withdraw {
  Ticket ticket{};
  Duration waited;
};

struct Withdrawn {
  Ticket ticket{};
};

struct DiskTrouble {
  std::string reason;
  std::vector<Ticket> unstarted;

  bool operator==(const DiskTrouble&) const = default;
};

struct Pending {
  Ticket ticket{};
  std::string reason;
};

struct Started {
  Ticket ticket{};
};

struct Ending {
  enum class Kind : std::uint8_t {
    none,
    exited,
    signalled,
    timed_out,
    launch_failed,
    files_failed,
    lost,
  };

  Kind kind{};
  std::int32_t code = 0;
  std::string detail;
  bool lacked_memory = false;

  bool succeeded() const { return kind == Kind::exited && code == 0; }
};

struct Usage {
  Duration wall;
  Duration cpu;
  Bytes peak_memory;
  Bytes mean_memory;
  Duration service;
  Duration queued;
  Duration paused;
};

struct ClassReport {
  Duration service;
  std::uint32_t others = 0;
  double share = 0;
};

struct MachineLoad {
  double cpu = 0;
  double memory = 0;
};

struct Result {
  Ticket ticket{};
  Ending ending;
  Usage usage;
  Bytes output_size;
  std::vector<ClassReport> classes;
  MachineLoad load;
  double price = 0;
};

struct Release {
  Ticket ticket{};
};

struct Receipt {
  Ticket ticket{};
  Bytes size;
  bool resend = false;
  Bytes kept;
};

struct JobClass {
  std::string name;
  Duration deadline = forever;
  Duration expire = forever;
  double weight = 1;
  /// Its share of a link or a CPU under reservation. With none it gets what the others leave.
  double reserve = 0;

  bool operator==(const JobClass&) const = default;
};

struct Renew {
  std::uint64_t round = 0;
  bool rerouted = false;
  std::vector<JobClass> classes;
};

struct Holding {
  Ticket ticket{};
  bool has_input = false;
  bool started = false;
  bool paused = false;
};

struct Holdings {
  std::uint64_t round = 0;
  std::vector<Holding> attempts;
  MachineLoad load;
};

struct Farewell {};

struct PollReplicas {
  std::vector<Ticket> suspended;
};

struct Reading {
  JobId job{};
  double cpu = 0;
  double demand = 0;
  Bytes memory;
};

struct Readings {
  std::vector<Reading> replicas;
};

using Message = std::variant<std::monostate, Advert, Dispatch, Started, Result, Release, Receipt,
                             Renew, Holdings, Farewell, PollReplicas, Readings, Pause, Amend,
                             Withdraw, Withdrawn, DiskTrouble, Pending, Wanted, Stop, Signal>;

struct Batch {
  std::vector<Message> messages;
};

}  // namespace gridq
