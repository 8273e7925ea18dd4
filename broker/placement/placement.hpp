// A placement policy decides which resource gets each job, and when. It knows what the broker has
// measured or been told: never a configured speed, nor a job's true work.
#pragma once

#include <optional>
#include <span>

#include "agents/config/settings.hpp"
#include "agents/learning/learned.hpp"
#include "agents/random.hpp"
#include "messages/history.hpp"

namespace gridq {

/// A resource, as one broker knows it.
struct Site {
  /// Counts from 0 in the order of discovery, so a policy can keep its own data in a vector.
  std::size_t index = 0;
  std::string name;
  Capacity capacity;
  /// Of the narrowest link on the way there.
  Bandwidth rate = unlimited;
  /// This broker's unfinished attempts there, and their threads by class.
  std::uint32_t outstanding = 0;
  std::vector<std::uint32_t> threads;
};

/// In the order of their indices.
using Candidates = std::span<const Site* const>;

struct JobView {
  JobId id{};
  std::string name;
  ClassId job_class{};
  Needs needs;
  Bytes input_size;
  Time submitted;
  Time deadline = never;
  bool is_array = false;
  std::string type;
  /// Of the files that its next task reads.
  Bytes data_size;
};

/// Jobs of one class that can all run on the same resources, by deadline. It is never empty.
class WaitingJobs {
 public:
  virtual ~WaitingJobs() = default;

  virtual std::uint64_t tasks() const = 0;
  virtual const JobView& front() const = 0;
  /// The first whose deadline is later than `time`, if there is one.
  virtual const JobView* first_due_after(Time time) const = 0;
};

/// One task of `job`, which came from the WaitingJobs, goes to `site`.
struct Choice {
  const JobView* job = nullptr;
  const Site* site = nullptr;
  Rationale rationale;
  /// How long its output should take to come back, and its whole stay from its input's arrival.
  Duration return_time;
  Duration stay;
  /// Its time on the cores, where that was predicted for this one task.
  Duration predicted;
  /// For the history: the policy that chose, if it stood in for another, and what it saw.
  std::string_view stand_in;
  std::vector<NodeLoad> loads;
};

/// The jobs wait. The policy is asked again when anything changes, and at `until`.
struct Hold {
  Time until = never;
};

using Decision = std::variant<Choice, Hold>;

struct Placed {
  Ticket ticket{};
  const JobView* job = nullptr;
  const Site* site = nullptr;
  Time sent;
  /// The deadline passed before the attempt ended, or before it began.
  bool late = false;
  Bytes data_size;
};

class Placement {
 public:
  virtual ~Placement() = default;

  /// There is at least one candidate.
  virtual Decision place(const WaitingJobs& waiting, Candidates candidates, Time now) = 0;

  /// Follows each Choice. After a restart it also comes for attempts that were already out.
  virtual void on_placed(const Placed& /*attempt*/) {}
  virtual void on_started(const Placed& /*attempt*/, Time /*now*/) {}
  /// At the result or the deadline, whichever is first; not for one that was placed late.
  virtual void on_reward(const Placed& /*attempt*/, bool /*met*/) {}
  /// There is no result if the attempt was given up.
  virtual void on_ended(const Placed& /*attempt*/, const Result* /*result*/, Time /*now*/) {}
  virtual void on_load(const Site& /*site*/, const MachineLoad& /*load*/, Time /*now*/) {}

  /// A task that it did not see end: from before a restart, or imported.
  virtual void recall(const HistoryRecord& /*record*/) {}
  /// What `gridq history train` has fitted. Throws an InputError if it is damaged.
  virtual void adopt(std::string_view /*classifiers*/) {}
  /// What an operator should know of it; mostly empty.
  virtual std::string remark() const { return {}; }

  /// Whether the `quarantine` switch applies to it.
  virtual bool quarantines() const { return false; }
  /// Writes over the entries that it knows, and leaves the others.
  virtual void save(LearnedTable& /*table*/) const {}
  virtual void load(const LearnedTable& /*table*/) {}
};

/// For a policy that sends every job on as it comes.
class ImmediatePlacement : public Placement {
 public:
  Decision place(const WaitingJobs& waiting, Candidates candidates, Time now) final {
    return Choice{.job = &waiting.front(), .site = &choose(waiting.front(), candidates, now)};
  }

 private:
  virtual const Site& choose(const JobView& job, Candidates candidates, Time now) = 0;
};

struct PlacementContext {
  const AgentSettings& settings;
  Random random;
};

}  // namespace gridq
