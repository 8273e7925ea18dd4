#pragma once

#include "live/desk/history_book.hpp"
#include "live/desk/job_files.hpp"

namespace gridq::live {

class ServiceDesk;

/// The parts of a live broker that clients' requests are answered from.
struct Office {
  Broker& broker;
  SqliteJournal& journal;
  JobFiles& files;
  ServiceDesk& services;
  HistoryBook& history;

  /// With its running tasks counted. Throws an InputError if there is no such job.
  JobInfo job(JobId id) const;
  void count_running(JobInfo& job) const;
  Counts counts(const Target& target) const;
  TaskRecord record(TaskId task) const;
  Records page(const Page& page) const;
  Output read(const Read& read) const;
};

}  // namespace gridq::live
