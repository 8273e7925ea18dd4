// Cancels, holds, releases and edits any number of jobs at once.
#pragma once

#include "live/broker/job_queries.hpp"
#include "live/net/listener.hpp"

namespace gridq::live {

class JobChanges {
 public:
  JobChanges(Broker& broker, SqliteJournal& journal, const JobQueries& jobs)
      : broker_(broker), journal_(journal), jobs_(jobs) {}

  /// Counts the tasks that it changed. If it throws an InputError, it has changed none.
  Done apply(const Identity& client, const ChangeJobs& change);

 private:
  struct Picked {
    const Job* job = nullptr;
    TaskRange tasks;
  };

  void pick_range(const Identity& client, const ChangeJobs& change, const Pick& pick,
                  std::vector<Picked>& picked) const;
  /// Nothing if the job has ended.
  std::optional<Picked> pick_one(const Identity& client, const ChangeJobs& change, const Pick& pick,
                                 Done& done) const;
  JobTerms checked_edit(const Picked& one, const ChangeJobs& change) const;
  std::uint64_t waiting_in(const Job& job, TaskRange tasks) const;
  std::uint64_t running_in(const Job& job, TaskRange tasks) const;
  std::uint64_t interrupt(const std::vector<Picked>& picked, const ChangeJobs& change);
  void hold(const std::vector<Picked>& picked, bool held, Done& done);
  void edit(const std::vector<Picked>& picked, const ChangeJobs& change, Done& done);
  void revise(JobId job, JobTerms terms);

  Broker& broker_;
  SqliteJournal& journal_;
  const JobQueries& jobs_;
};

}  // namespace gridq::live
