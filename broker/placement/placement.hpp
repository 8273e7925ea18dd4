// A placement policy decides which resource gets each job, and when. It knows what the broker has
// measured or been told: never a configured speed, nor a job's true work.
#pragma once

#include <algorithm>
#include <optional>
#include <span>

#include "agents/config/settings.hpp"
#include "agents/learning/learned.hpp"
#include "agents/rank.hpp"
#include "base/random.hpp"
#include "messages/history.hpp"

namespace gridq {

/// From a core coming free to its next job being there: two messages and a commit.
inline constexpr Duration turnaround{0.025};

/// A resource, as one broker knows it.
struct ResourceView {
  /// Counts from 0 in the order of discovery, so a policy can keep its own data in a vector.
  std::size_t index = 0;
  std::string name;
  Capacity capacity;
  /// Of the narrowest link on the way there.
  Bandwidth rate = unlimited;
  /// This broker's unfinished attempts there, and their threads by class.
  std::uint32_t outstanding = 0;
  std::vector<std::uint32_t> threads;
  AgentId id{};

  /// The rest is for a pool's worker.
  std::string pool;
  AgentId pool_id{};
  Duration lifetime = forever;
  /// Its tasks must be done by then.
  Time ends = never;
  /// Its pool runs it whether or not a job needs it, so no job spares money by staying away.
  bool is_standing = false;

  /// What its times and its history go by. The workers of a pool are all alike.
  const std::string& family() const { return pool.empty() ? name : pool; }
  AgentId family_id() const { return pool.empty() ? id : pool_id; }
  double asking_price() const { return is_standing ? 0 : capacity.price; }
};

/// In the order of their indices.
using Candidates = std::span<const ResourceView* const>;

/// What a policy may know of a job.
struct JobView {
  JobId id{};
  JobTerms terms;
  Time submitted;
  Time deadline = never;
  bool is_array = false;
  /// Of the files that its next task reads.
  Bytes data_size;
  /// When it must end for the jobs that come after it to meet their deadlines.
  Time needed_by = never;
  /// Stand for the paths of its next task's inputs, if some resource may have them.
  std::vector<std::uint64_t> input_keys;

  /// The deadline that orders it. Only its own one makes it late.
  Time due() const { return std::min(deadline, needed_by); }
  const Needs& needs() const { return terms.requirements.needs; }
};

/// What is known of a task's time on the cores, before its resource is chosen.
struct Forecast {
  /// Whether its program has run before. If not, `typical` is only good for ordering it.
  bool known = false;
  Duration typical;
  /// The standard deviation of the logarithm of its program's times.
  double spread = 0;
  /// What it seldom exceeds.
  Duration most = forever;
  /// What its program has used, and written.
  Bytes memory;
  Bytes output;
};

/// A task's time on one resource, if it need not wait.
struct Estimate {
  /// Whether the resource has run its program.
  bool tried = false;
  Duration input;
  Duration cpu;
  Duration output;
  /// Of the resource for programs in general. Only its ratios to the others' mean anything.
  double speed = 1;
  /// How far the logarithm of `cpu` may be off because its program has seldom run there.
  double doubt = 0;
  /// What the last two runs there both suggest at least. `cpu` takes them for outliers at first.
  Duration lately;

  Duration service() const { return input + cpu + output; }
  /// The time between results while the resource is kept busy with such tasks.
  Duration pace(double cores) const { return std::max({input, cpu / cores, output}); }
};

/// How a task would fare among this broker's others on a resource.
struct Room {
  /// The memory and the GPUs are there, and are not kept for another job.
  bool permitted = true;
  /// The threads that must end before it can start, and those that would give way to it.
  std::uint32_t lacking = 0;
  std::uint32_t displaced = 0;
  /// The time between two of the former ending; endless if their lengths are unknown.
  Duration pace = forever;
  /// How much of its memory is taken, and of its GPUs.
  double fullness = 0;
  double gpu_fullness = 0;

  bool starts() const { return permitted && lacking == 0; }
};

/// The task whose turn it is, with all that the dispatcher can tell of it.
class Applicant {
 public:
  virtual ~Applicant() = default;

  virtual const JobView& job() const = 0;
  virtual const Rank& rank() const = 0;
  virtual const Forecast& forecast() const = 0;
  /// The waiting tasks that need the same, this one included.
  virtual std::uint64_t tasks() const = 0;
  /// Those of them that are of its job.
  virtual std::uint64_t own_tasks() const = 0;

  virtual Estimate estimate_at(const ResourceView& resource) const = 0;
  virtual Room room_at(const ResourceView& resource) const = 0;
  /// Until it would have room there.
  virtual Duration wait_at(const ResourceView& resource) const = 0;
};

/// The task goes to `resource`.
struct Choice {
  const ResourceView* resource = nullptr;
  Rationale rationale;
  /// For the history: the policy that chose, if it stood in for another, and what it saw.
  std::string_view stand_in;
  std::vector<NodeLoad> loads;
  Bid bid;
  /// So many more tasks of its job may follow it there, without being offered.
  std::uint32_t followers = 0;
  /// The dispatcher sets this, as in `Tries`.
  double allowance = 0;
};

/// The task waits. The policy is asked again when anything changes, and at `until`.
struct Hold {
  enum class Reason : std::uint8_t {
    /// Those behind it that need the same wait too.
    policy,
    /// No resource has room for it, so it may get a reservation.
    no_room,
    /// It waits for a better resource, and the next job may have the one that is free.
    better,
    /// The same, for one that suits its program. Many such may wait ahead of other programs.
    suited,
  };

  Time until = never;
  Reason reason = Reason::policy;
};

using Decision = std::variant<Choice, Hold>;

/// What a policy asks of the dispatcher.
struct DispatchRules {
  /// It keeps a task until there is room for it. Otherwise it is offered only resources that have
  /// the memory and the GPUs, and what it sends is never taken back.
  bool binds_late = false;
  /// Tasks go in the order of their submission, start only on idle cores, and are taken to run for
  /// their whole time limit.
  bool first_come = false;
  /// How many of its resources may be kept for tasks without room, if a task is to get a
  /// reservation. With none, no task passes one without room.
  std::size_t reservations = 2;
  /// How many jobs that need the same are tried behind one that waits.
  std::size_t depth = 8;
};

struct Placed {
  Ticket ticket{};
  const JobView* job = nullptr;
  const ResourceView* resource = nullptr;
  Time sent;
  /// The deadline passed before the attempt ended, or before it began.
  bool late = false;
  Bytes data_size;
};

class Placement {
 public:
  virtual ~Placement() = default;

  /// The waiting tasks are about to be offered again, from the first.
  virtual void on_pass() {}
  /// There is at least one candidate.
  virtual Decision place(const Applicant& task, Candidates candidates, Time now) = 0;
  virtual DispatchRules rules() const { return {}; }

  struct Move {
    const ResourceView* resource = nullptr;
    /// It pays once the task has waited this long where it is.
    Duration after;
  };
  /// For a task that has not started on `here`: a resource that would start it now.
  virtual std::optional<Move> better_place(const Applicant& /*task*/, const ResourceView& /*here*/,
                                           Candidates /*candidates*/, Time /*now*/) {
    return std::nullopt;
  }

  /// Follows each Choice. After a restart it also comes for attempts that were already out.
  virtual void on_placed(const Placed& /*attempt*/) {}
  virtual void on_started(const Placed& /*attempt*/, Time /*now*/) {}
  /// It never started, and `on_ended` follows.
  virtual void on_withdrawn(const Placed& /*attempt*/, Time /*now*/) {}
  /// At the result or the deadline, whichever is first; not for one that was placed late.
  virtual void on_reward(const Placed& /*attempt*/, bool /*met*/) {}
  /// At the result, however late. `spent` is as in agents/learning/reward.hpp.
  virtual void on_grade(const Placed& /*attempt*/, double /*spent*/) {}
  /// There is no result if the attempt was given up.
  virtual void on_ended(const Placed& /*attempt*/, const Result* /*result*/, Time /*now*/) {}
  virtual void on_load(const ResourceView& /*resource*/, const MachineLoad& /*load*/,
                       Time /*now*/) {}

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
  Decision place(const Applicant& task, Candidates candidates, Time now) final {
    return Choice{.resource = &choose(task.job(), candidates, now)};
  }

 private:
  virtual const ResourceView& choose(const JobView& job, Candidates candidates, Time now) = 0;
};

struct PlacementContext {
  const AgentSettings& settings;
  Random random;
};

}  // namespace gridq
