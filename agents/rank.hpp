// The order of tasks, which docs/scheduling.md explains. A broker and its resources both work it
// out from the same claims, so the broker can tell what a resource will do with a task.
#pragma once

#include <tuple>

#include "messages/agent.hpp"

namespace gridq {

/// A job without a deadline ranks as if it had this many times its size left.
inline constexpr double implied_allowance = 30;

/// A variant of the order, which a resource's learner chooses.
struct Tactic {
  /// Among deadlines that are close together, the shorter task goes first.
  bool quickest_first = false;
};

enum class Band : std::uint8_t {
  /// It can still meet its deadline.
  timely,
  late,
  untimed,
};

struct Rank {
  Band band = Band::untimed;
  /// A timely task's time left, or what stands for that. The least goes first.
  Duration key;
  /// It may no longer wait for tasks of a later band.
  bool due = false;
  /// It has its place by a turn, as a task that was starving, and not by a deadline.
  bool has_turn = false;
  /// What fair share adds to its key.
  Duration handicap;
  std::uint16_t user = 0;
  std::int32_t priority = 0;

  bool has_deadline_at_stake() const { return band == Band::timely && due && !has_turn; }
};

/// So much later, and later in any case: a large time can be too coarse for a short span.
Time strictly_after(Time now, Duration span);

/// The claim as it stands so much later.
Claim aged(Claim claim, Duration age);
/// `attained` is how long the task has run.
Rank rank_of(const Claim& claim, Duration attained, const Tactic& tactic = {});
/// How long a task that does not run can be trusted to keep about the same rank.
Duration rank_holds_for(const Claim& claim, Duration attained);
/// How long a task that runs will stay timely, or keep its turn.
Duration timely_for(const Claim& claim, Duration attained, const Tactic& tactic);

/// Compares the ranks of tasks that compete with each other. A task that is due keeps all of later
/// bands behind it, and so also behind the earlier deadlines, which go before it.
class Contest {
 public:
  void enter(const Rank& rank);

  using Place = std::tuple<Duration, Band, Duration>;
  Place place_of(const Rank& rank) const;

 private:
  Duration due_timely_ = Duration{} - forever;
  Duration due_late_ = Duration{} - forever;
};

/// A task that wants cores, or has them.
struct Contender {
  Rank rank;
  std::uint32_t cpus = 1;
  /// Tells apart the jobs of all brokers.
  std::pair<AgentId, JobId> job;
  /// Of this one task: the longer of what was expected and what it has shown.
  Duration length;
  bool no_pause = false;
  bool restartable = false;
};

Duration length_of(Duration expected, Duration attained);
/// Whether `task` is so much more pressing that `running` should pause for it.
bool overtakes(const Contender& task, const Contender& running, const Contest& contest);

/// Paused tasks keep their memory and their processes, so a resource takes only so many. Tasks
/// without a deadline leave some of that room to those with one, unless they are restartable.
struct Crowd {
  std::uint32_t threads = 0;
  Bytes memory;

  /// How much of a resource's memory may be held once such a task has joined.
  static Bytes memory_limit(const Contender& task, Bytes needed, Bytes all);
  /// Whether one more may start although others must pause for it, or stay paused.
  bool admits(const Contender& task, Bytes needed, const Capacity& capacity) const;
};

}  // namespace gridq
