// Jobs replayed from a log.
#pragma once

#include <map>

#include "sim/workload/source.hpp"

namespace gridq::sim {

struct Trace {
  /// What it leaves open comes from its class or its workload.
  struct Record {
    std::string id;
    std::string name;
    /// From the start of the log.
    Duration submitted;
    /// A run time at the workload's `trace_speed`, or the work of each thread.
    std::variant<Duration, Work> length;
    std::optional<Duration> requested_time;
    Needs needs;
    std::optional<ClassId> job_class;
    std::optional<Duration> deadline;
    std::optional<Bytes> input;
    std::optional<Bytes> output;
    std::string user;
    std::vector<std::string> require;
    bool no_pause = false;
    std::optional<std::int32_t> priority;
    std::optional<std::uint32_t> max_running;
    /// It is an array of so many like tasks, if there are any.
    std::uint32_t tasks = 0;
    /// It is one more task of the array that the record before it belongs to.
    bool continues_array = false;
    /// As in an Arrival.
    std::vector<Earlier> after;
    bool restartable = false;
    Bytes peak_memory;
    std::optional<double> budget;
  };

  /// In the order of submission.
  std::vector<Record> records;
  /// Counts by reason.
  std::map<std::string, std::uint64_t> skipped;
  /// What its reader left out or had to assume, for the user to check.
  std::vector<std::string> notes;
  bool has_dependencies = false;
  /// Of its file.
  std::string digest;

  /// A reader's last step: puts the records in order, and counts their times from `start`.
  /// Throws an InputError if the file had none.
  void finish(Duration start, const std::string& source);
};

/// When a record arrives in the simulation.
Time arrival_of(const Trace::Record& record, const WorkloadConfig& workload);

class TraceSource final : public Source {
 public:
  TraceSource(const WorkloadConfig& workload, const Classes& classes, const Trace& trace, Time end,
              Random random)
      : workload_(workload), classes_(classes), trace_(trace), end_(end), random_(random) {}

  std::optional<Arrival> next() override;

 private:
  void set_load(const Trace::Record& record, Arrival& arrival) const;
  void set_terms(const Trace::Record& record, Arrival& arrival) const;

  const WorkloadConfig& workload_;
  const Classes& classes_;
  const Trace& trace_;
  Time end_;
  Random random_;
  std::size_t position_ = 0;
};

}  // namespace gridq::sim
