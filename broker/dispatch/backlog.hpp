// The tasks that have no attempt under way. They stand in queues of those that need about the same,
// so that the dispatcher looks at the first few of each queue, however many wait.
#pragma once

#include <array>
#include <map>

#include <tuple>
#include "agents/ports.hpp"
#include "broker/job.hpp"
#include "broker/roster.hpp"
#include "broker/task_set.hpp"

namespace gridq {

class Backlog {
 public:
  /// Tasks with the same history: all the fresh ones of a job, or one that is tried again.
  struct Lot {
    Job* job = nullptr;
    TaskSet tasks;
    Tries tries;
    /// Where it has failed.
    std::vector<AgentId> avoid;
    /// It pauses after a failed launch.
    bool rests = false;
    /// The backlog sets this, and splits a lot of which only some tasks are held.
    bool is_held = false;
  };

  struct Taken {
    Job* job = nullptr;
    TaskRange tasks;
    Tries tries;
    std::vector<AgentId> avoid;
  };

  /// Later lots of a job are those tried again; they have waited longest, so they come first.
  using LotId = std::pair<JobId, std::uint64_t>;
  /// Within a band: the priority's negative, and then the deadline in the timely band and the
  /// rank's key in the others.
  using Position = std::tuple<std::int64_t, double, LotId>;

  struct Shape {
    ClassId job_class{};
    Requirements requirements;
    bool no_pause = false;
    std::vector<AgentId> avoid;
    std::string user;
    bool has_budget = false;
    Purchase::Reach reach;

    auto operator<=>(const Shape&) const = default;
  };

  struct Entry;

  struct Queue {
    const Shape* shape = nullptr;
    std::array<std::map<Position, Entry*>, 3> bands;
    std::array<std::uint64_t, 3> tasks{};
    std::vector<const ResourceView*> candidates;
    /// How many of its tasks the candidates could run at once.
    double slots = 1;
    /// Of the candidate that has least.
    Bytes least_memory;
    std::uint64_t roster_version = 0;

    bool empty() const { return tasks == decltype(tasks){}; }
  };

  struct Entry {
    LotId id;
    Lot lot;
    /// Null while the lot is held out.
    Queue* queue = nullptr;
    Band band{};
    double key = 0;
    std::int32_t priority = 0;

    Position position() const { return {-std::int64_t{priority}, key, id}; }
  };

  using Ranking = std::function<Rank(Job&, const Queue&)>;

  /// With `by_class`, classes have queues of their own even where no resource gives them slots.
  Backlog(const Roster& roster, const Clock& clock, bool by_class, Ranking ranking)
      : roster_(roster), clock_(clock), by_class_(by_class), ranking_(std::move(ranking)) {}

  /// The lot is held out of the queues unless its job may start, and while it rests or is held.
  LotId add(Lot lot);
  /// Whether the job may start has changed, or its rank has.
  void refile(JobId job);
  void refile(Entry& entry);
  /// The job's terms have changed in any way.
  void revise(JobId job);
  /// The lot may be gone by now.
  void end_rest(LotId lot);
  /// Ranks and shapes go stale as estimates and resources change.
  void refile_all();

  /// Those with tasks, with their candidates up to date.
  std::vector<Queue*> queues();
  /// The one that such a job would stand in.
  Queue& queue_for(const Job& job, const std::vector<AgentId>& avoid, Bytes least_memory = {});
  void update_candidates(Queue& queue) const;

  Taken take_one(Entry& entry);
  std::vector<Taken> take(JobId job, TaskRange tasks);

  std::size_t lots() const { return entries_.size(); }
  /// Whether any job has ever had one.
  bool has_priorities() const { return has_priorities_; }
  /// In a queue.
  bool has_tasks_of(JobId job) const;
  /// Those that are not held.
  std::uint64_t waiting_of(JobId job) const;
  /// The tasks of a class that wait for a resource.
  std::uint64_t tasks_of(ClassId job_class) const;
  /// The latest deadline of a waiting job that is due. It may be of one that has left since the
  /// last `refile_all`.
  Time latest_due() const { return latest_due_; }

 private:
  using Entries = std::map<LotId, Entry>;

  void file(LotId id, Lot lot);
  void enqueue(Entry& entry, Queue& queue);
  void dequeue(Entry& entry);
  Entries::iterator shrink(Entries::iterator entry, std::uint64_t taken);

  const Roster& roster_;
  const Clock& clock_;
  bool by_class_;
  Ranking ranking_;
  Entries entries_;
  std::map<Shape, Queue> queues_;
  std::map<ClassId, std::uint64_t> tasks_by_class_;
  /// Of each job's lot of tasks that have never been placed.
  static constexpr std::uint64_t fresh_serial = std::numeric_limits<std::uint64_t>::max();
  std::uint64_t next_serial_ = fresh_serial;
  std::size_t distinctions_ = 0;
  bool has_priorities_ = false;
  Time latest_due_ = Time{} - forever;
};

}  // namespace gridq
