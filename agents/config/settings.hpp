// The part of a grid's config that one agent runs on. Nothing here reveals a speed or a workload.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <limits>
#include "messages/agent.hpp"
#include "messages/job.hpp"

namespace gridq {

struct LearnerSettings {
  double alpha = 0.005;
  double gamma = 0.8;
  double lambda = 0.3;
  /// The share of choices that are made uniformly, whatever the values.
  double exploration = 0.002;
  /// Boltzmann's inverse temperature, where the learner's own default is not wanted.
  std::optional<double> beta;
  /// By default 0 with a prior, and 1 without.
  std::optional<double> reward_met;
  double reward_missed = -1;
  /// Without one, tables start at zero, and steps and exploration start large.
  bool prior = true;
};

struct PolicySettings {
  std::string placement = "smart";
  std::string sharing = "smart";
  bool quarantine = true;
  bool late_binding = true;
  bool prediction = true;
  bool fair_share = true;
  bool path_deadlines = true;
  /// Without it, a live broker forecasts and a simulated one does not.
  std::optional<bool> forecast;
  /// The folder of the agents' learned states, or empty.
  std::filesystem::path learned;
  /// The learners act on what they have, and neither explore nor change it.
  bool frozen = false;
  /// The fixed rule's factor, in place of the prices that resources learn.
  std::optional<double> congestion_price;
  LearnerSettings learner;

  /// `learner`, with learning switched off if it is frozen.
  LearnerSettings learner_in_force() const;
};

inline constexpr std::size_t most_classes = 64;

/// The declared classes, then two for jobs that name none: those with a deadline and those without.
class Classes {
 public:
  Classes() : Classes(std::vector<JobClass>{}) {}
  explicit Classes(std::vector<JobClass> declared);

  /// Whether a list from a peer is one that a config can give.
  static bool could_be(const std::vector<JobClass>& all);

  std::size_t size() const { return classes_.size(); }
  std::size_t declared() const { return size() - 2; }
  const JobClass& operator[](ClassId id) const { return classes_[index_of(id)]; }
  auto begin() const { return classes_.begin(); }
  auto end() const { return classes_.end(); }

  /// Throws an InputError that suggests the nearest name.
  ClassId named(std::string_view name) const;
  ClassId for_unnamed(bool has_deadline) const;
  ClassKey key_of(ClassId id) const { return keys_[index_of(id)]; }
  std::optional<ClassId> find(ClassKey key) const;
  /// The class that a peer means. Without a key its `position` counts, and a name that this table
  /// lacks is a job that names none.
  ClassId meant_by(ClassKey key, ClassId position, bool has_deadline) const;

  const std::vector<JobClass>& all() const { return classes_; }

 private:
  std::vector<JobClass> classes_;
  std::vector<ClassKey> keys_;
};

/// Provisioning lends idle capacity to busy classes (WFQ, GPS). Reservation does not (RCSP, CPU
/// reservation).
enum class Allocation : std::uint8_t { provisioning, reservation };

/// A job's priority lies between this and its negative.
inline constexpr std::int32_t most_priority = 2'000'000'000;

/// A `[user.NAME]` table.
struct UserSettings {
  double share = 1;
  double max_cpus = std::numeric_limits<double>::infinity();
  double max_gpus = std::numeric_limits<double>::infinity();

  /// Whether one such task would stay within the caps.
  bool allows(const Needs& needs) const {
    return needs.cpus <= max_cpus && needs.gpu_amount() <= max_gpus;
  }
};

/// Those who share a broker.
struct People {
  std::map<std::string, UserSettings> users;
  /// Without a list, anyone may change anyone's work.
  std::optional<std::vector<std::string>> admins;

  UserSettings settings_of(const std::string& user) const {
    const auto found = users.find(user);
    return found == users.end() ? UserSettings{} : found->second;
  }
};

/// Of a price, a budget or a cap.
inline constexpr double most_money = 1e12;

/// A `[pool.NAME]` table. docs/capacity.md explains each key.
struct PoolSettings {
  enum class StartWhen : std::uint8_t { needed, queued, always };

  std::string name;
  /// Of each worker, with its price.
  Capacity capacity;
  std::uint32_t max_workers = 0;
  double max_spend = no_budget;
  Duration idle{60};
  Duration lifetime = forever;
  Duration start_timeout{600};
  /// A worker and its broker give each other up after so long apart.
  Duration patience{60};
  StartWhen start_when{};
  /// An allocation costs nothing while it is pending. A machine costs from its start command on.
  bool is_slurm = false;
  std::string start;
  std::string stop;
  std::vector<std::string> machines;

  double cost_of_worker(Duration time) const {
    return cost_of(time * capacity.cores, capacity.price);
  }
  std::string worker_name(std::uint32_t number) const {
    return name + '-' + std::to_string(number);
  }
};

using AgentNames = std::map<AgentId, std::string>;

struct AgentSettings {
  std::string name;
  Role role{};
  /// Larger than at any earlier start of this agent.
  std::uint64_t incarnation = 1;
  std::uint64_t seed = 1;
  PolicySettings policy;
  Allocation allocation{};
  Classes classes;
  /// It has no config of its own, and takes the classes that its broker sends.
  bool follows_classes = false;
  /// The largest payload of a chunk; without one, a transfer is a single chunk.
  std::optional<Bytes> packet;
  Duration lease{30};
  /// Of all agents in the config, if there is one. They share the one copy.
  std::shared_ptr<const AgentNames> agent_names;
  /// Only a broker has any.
  People people;
  std::vector<PoolSettings> pools;
  /// When a pool's worker ends itself.
  Time leaves = never;
};

std::string_view to_text(Role role);

}  // namespace gridq
