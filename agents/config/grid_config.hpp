// One config file, read and checked. Counted names are expanded, and names are resolved to indices.
#pragma once

#include <array>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "agents/config/address.hpp"
#include "agents/config/settings.hpp"
#include "base/errors.hpp"
#include "messages/job.hpp"

namespace gridq {

struct ContainerConfig {
  /// The runtime's program and its global arguments. If empty, Podman or Docker is looked for.
  std::vector<std::string> runtime;
  /// More arguments for the runtime's `run`.
  std::vector<std::string> options;
  /// For jobs that name none.
  std::string image;
};

struct SlurmConfig {
  /// Empty for the cluster's default.
  std::string partition;
  /// More arguments for `sbatch`.
  std::vector<std::string> options;
  /// One that the cluster's nodes see too. If empty, the agent's state folder.
  std::filesystem::path folder;
  /// Where the nodes have `gridq`. If empty, where the agent has it.
  std::filesystem::path program;
  /// Between two listings of the jobs' states.
  Duration poll{10};
};

/// A broker forgets an ended job once it is older than `age`, or `jobs` others have ended since.
struct Retention {
  Duration age{30 * 86'400};
  std::uint32_t jobs = 100'000;
  std::uint32_t history = 200'000;
};

struct AgentConfig {
  std::string name;
  /// The name of its table, which the members of a counted agent share.
  std::string group;
  Role role{};
  Origin origin;
  PolicySettings policy;
  Allocation allocation{};
  std::optional<Address> address;
  /// What it binds, where that is not the address that others dial.
  std::optional<Address> listen;
  std::string machine;
  /// In the platform file, once that has been read.
  std::string host;
  /// It stands for all the members of a `hosts` key, because the platform file was not read.
  bool unexpanded = false;
  Retention retention;
  std::optional<std::vector<std::string>> admins;

  std::optional<std::uint32_t> cores;
  std::optional<Bytes> memory;
  std::uint32_t gpus = 0;
  /// No resource of its machine has a `gpus` key, so it offers those that it finds.
  bool detects_gpus = false;
  Bytes cache{10'000'000'000};
  std::vector<std::string> tags;
  std::vector<std::string> shared;
  std::optional<Speed> speed;
  /// If empty, it runs processes, and containers too if the machine has a runtime.
  std::string executor;
  ContainerConfig container;
  SlurmConfig slurm;
  double price = 0;
  /// It stands for a worker of the pool that is its `group`.
  bool is_worker = false;
};

struct LinkConfig {
  std::array<std::size_t, 2> ends{};
  Bandwidth bandwidth = unlimited;
  Duration latency;
};

/// Lognormal, or fixed when `cv` is 0.
template <class Q>
struct Spread {
  Q mean;
  double cv = 0;
};

struct Burst {
  Duration every = forever;
  Duration lasting;
  double factor = 1;
};

struct SyntheticJobs {
  Frequency rate;
  Spread<Work> work;
  Work work_per_byte;
  Burst burst;
};

struct TraceJobs {
  std::filesystem::path file;
  /// At which its run times hold. A job list that gives work needs none.
  std::optional<Speed> speed;
  double arrival_scale = 1;
  std::optional<double> deadline_factor;
};

struct WorkloadConfig {
  /// Of each of its jobs, unless a trace says otherwise. The name is the workload's too.
  JobTerms terms;
  Origin origin;
  std::vector<std::size_t> brokers;
  Duration from;
  Duration until = forever;
  Spread<Bytes> input;
  Spread<Bytes> output;
  std::variant<SyntheticJobs, TraceJobs> jobs;
  /// Each job is an array of so many, if there are any.
  std::uint32_t tasks = 0;
  /// Its jobs are so many times faster on resources with the tag.
  std::map<std::string, double> speedup;
  /// One file that all its tasks read besides their own input, and that resources cache.
  Bytes shared_input;
};

struct PoolConfig {
  PoolSettings settings;
  /// The position of the broker that it belongs to.
  std::size_t broker = 0;
  /// What each of its workers is.
  AgentConfig worker;
  /// For simulations.
  Spread<Duration> start_delay;
  Duration mean_time_to_loss = forever;
};

struct EventConfig {
  enum class Kind : std::uint8_t { speed, bandwidth, down, fail, delay };

  Duration at;
  Duration until = forever;
  /// One of these two is empty.
  std::vector<std::size_t> agents;
  std::vector<std::size_t> links;
  Kind kind{};
  /// In the base unit of its kind.
  double amount = 0;
};

struct GridConfig {
  std::filesystem::path file;
  PolicySettings policy;
  Classes classes;
  People people;
  /// All the workers that pools could have stand last.
  std::vector<AgentConfig> agents;
  std::vector<PoolConfig> pools;
  std::shared_ptr<const AgentNames> agent_names;
  std::vector<LinkConfig> links;
  std::optional<Bytes> packet;
  Duration lease{30};
  std::optional<Duration> duration;
  /// A SimGrid platform file, or empty.
  std::filesystem::path platform;
  std::vector<WorkloadConfig> workloads;
  std::vector<EventConfig> events;

  AgentSettings settings_of(const AgentConfig& agent) const;
  /// For a live grid, whose workers are not started from the config.
  void drop_workers();
  /// Throws an InputError that suggests the nearest name.
  const AgentConfig& agent_named(std::string_view name) const;
  /// Throws an InputError for a resource without the speed that a simulation needs.
  void require_speeds() const;
  /// For each agent, whether a path with only routers on it leads there from one of `starts`.
  std::vector<bool> reached_from(std::vector<std::size_t> starts) const;
};

/// Letters, digits, `-` and `_`, since an agent's name is also the name of its files.
bool is_agent_name(std::string_view name);

inline constexpr Bytes largest_config{16'000'000};

struct PolicyNames {
  std::vector<std::string> placements;
  std::vector<std::string> sharings;
};

struct PlatformHost {
  std::string name;
  std::uint32_t cores = 1;
  Speed speed;
};

/// The hosts of a platform file. That takes SimGrid, so only the simulator has one.
using HostLister = std::function<std::vector<PlatformHost>(const std::filesystem::path&)>;

/// Reads the text of `file`, after applying `overrides` of the form KEY=VALUE.
/// Throws an InputError with the file, line and key of the first problem.
GridConfig parse_config(std::string text, const std::filesystem::path& file,
                        const std::vector<std::string>& overrides, const PolicyNames& policies,
                        const HostLister& list_hosts = {});

}  // namespace gridq
