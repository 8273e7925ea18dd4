// Answers questions about jobs, from the journal and from what the broker knows besides.
#pragma once

#include "broker/broker.hpp"
#include "live/broker/job_files.hpp"

namespace gridq::live {

class JobQueries {
 public:
  JobQueries(const Broker& broker, SqliteJournal& journal, const JobFiles& files)
      : broker_(broker), journal_(journal), files_(files) {}

  /// Throws an InputError if there is no such job.
  JobInfo job(JobId id) const;
  Found find(const Find& find, const std::string& user) const;
  /// The first comes once before any number of the second.
  void refresh_forecasts() const;
  void add_forecast(JobInfo& job) const;
  Counts counts(const Target& target) const;
  TaskRecord record(TaskId task) const;
  Records page(const Page& page) const;
  Output read(const Read& read) const;

 private:
  void count_running(JobInfo& job) const;
  TaskRange running_within(const Target& target) const;

  const Broker& broker_;
  SqliteJournal& journal_;
  const JobFiles& files_;
};

}  // namespace gridq::live
