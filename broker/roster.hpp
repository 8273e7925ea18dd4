// The resources that a broker knows, and which of them can take a job.
#pragma once

#include <deque>
#include <set>
#include <unordered_map>

#include "broker/placement/placement.hpp"

namespace gridq {

/// Besides its own tags, a resource has "@" and its name, or its pool's.
bool has_tag(const ResourceView& resource, std::string_view tag);
/// Whether a resource could ever run a job with these requirements.
bool satisfies(const ResourceView& resource, const Requirements& requirements);

/// How many such tasks it runs at once.
double slots_at(const Capacity& capacity, const Needs& needs);

struct ResourceState : ResourceView {
  /// 0 until it has advertised.
  std::uint64_t incarnation = 0;
  bool reachable = false;
  /// It has a path, but let its lease run out.
  bool silent = false;
  /// It has not said what it holds since its path changed, so it may run what was given up.
  bool in_doubt = true;
  /// It finishes what it has, and gets nothing new.
  bool drained = false;
  /// When an attempt last ended there, or one came while it had none.
  Time quiet_since;
  /// When it has said that it will end itself.
  Time leaves = never;
  /// From its latest result.
  std::vector<ClassReport> reports;
  /// Why attempts wait for its disk, while some do.
  std::string disk_trouble;

  /// While it is in quarantine, it gets only the jobs that no other resource can run.
  std::optional<Time> aside_until;
  /// Of the latest time.
  std::string aside_reason;
  std::uint64_t times_aside = 0;

  /// All that it has. `capacity` is what this broker's replicas leave of that to jobs.
  Capacity advertised;
  /// For those replicas, which are not among the `outstanding`.
  Needs reserved;

  bool has_attempts() const { return outstanding > 0 || reserved.is_replica(); }
  bool has_cores_for_jobs() const {
    return !reserved.is_replica() || reserved.reserved_cores() < advertised.cores;
  }
  bool usable() const { return reachable && !silent && !drained; }
};

class Roster {
 public:
  explicit Roster(std::size_t classes) : classes_(classes) {}

  /// Adds it if it is new.
  ResourceState& named(const std::string& name);
  ResourceState* find(AgentId id);
  std::deque<ResourceState>& resources() { return resources_; }
  const std::deque<ResourceState>& resources() const { return resources_; }

  /// Leaves out those in `avoid` and those set aside, unless no other can run the job.
  std::vector<const ResourceView*> candidates(const Requirements& requirements, ClassId job_class,
                                              const std::vector<AgentId>& avoid) const;
  /// Differs from any earlier value once `candidates` may answer differently.
  std::uint64_t version() const { return version_; }
  void note_change() { ++version_; }

  /// The same for all requirements that differ too little to matter: the memory is rounded up, and
  /// the folder cut to one that is shared. It has the same candidates.
  Requirements rounded(Requirements requirements) const;
  /// Whether any resource gives each class its own slots.
  bool has_class_slots() const { return has_class_slots_; }
  /// Whether any resource has ever had a price.
  bool has_prices() const { return has_prices_; }
  /// Grows when either of these may answer differently.
  std::size_t distinctions() const {
    return memories_.size() + shared_.size() + (has_class_slots_ ? 1 : 0);
  }

  void set_capacity(ResourceState& resource, Capacity advertised);
  void count_attempt(ResourceState& resource, const JobView& job, bool present, Time now);

 private:
  std::size_t classes_;
  std::deque<ResourceState> resources_;
  std::unordered_map<AgentId, ResourceState*> by_id_;
  std::uint64_t version_ = 1;
  /// All that any resource has ever had.
  std::set<Bytes> memories_;
  std::set<std::string> shared_;
  bool has_class_slots_ = false;
  bool has_prices_ = false;
};

}  // namespace gridq
