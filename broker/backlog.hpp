// The tasks that have no attempt under way, in queues of those that can run on the same resources.
#pragma once

#include <map>
#include <set>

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
  };

  class Queue;

  /// The lot is held out of the queues while its job has blockers.
  void add(Lot lot);
  /// The job's last blocker is gone.
  void unblock(const Job& job);

  /// Those with tasks, the one with the earliest deadline first.
  std::vector<Queue*> queues();

  struct Taken {
    Job* job = nullptr;
    TaskRange tasks;
    Tries tries;
    std::vector<AgentId> avoid;
  };
  /// One task of a job that the queue showed.
  Taken take_one(Queue& queue, const JobView& job);
  std::vector<Taken> take(JobId job, TaskRange tasks);

  /// The tasks of a class that wait for a resource.
  std::uint64_t tasks_of(ClassId job_class) const;

 private:
  /// Later lots of a job are those tried again; they have waited longest, so they come first.
  using Serial = std::uint64_t;
  using Rank = std::tuple<Time, JobId, Serial>;

  struct Key {
    ClassId job_class{};
    Requirements requirements;
    std::vector<AgentId> avoid;

    auto operator<=>(const Key&) const = default;
  };

  struct Entry {
    Lot lot;
    Queue* queue = nullptr;
  };

  using Entries = std::map<std::pair<JobId, Serial>, Entry>;

  void enqueue(Entries::iterator entry);
  Entries::iterator shrink(Entries::iterator entry, std::uint64_t taken);

 public:
  class Queue final : public WaitingJobs {
   public:
    bool empty() const { return lots_.empty(); }
    std::uint64_t tasks() const override { return tasks_; }
    const JobView& front() const override { return lots_.begin()->second->second.lot.job->view; }
    const JobView* first_due_after(Time time) const override;

    const Lot& front_lot() const { return lots_.begin()->second->second.lot; }
    Candidates candidates(const Roster& roster);

   private:
    friend Backlog;

    const Key* key_ = nullptr;
    std::map<Rank, Entries::iterator> lots_;
    std::uint64_t tasks_ = 0;
    std::vector<const Site*> candidates_;
    std::uint64_t roster_version_ = 0;
  };

 private:
  Entries entries_;
  std::map<Key, Queue> queues_;
  Serial next_serial_ = std::numeric_limits<Serial>::max();
};

}  // namespace gridq
