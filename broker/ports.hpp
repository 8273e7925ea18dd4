// The broker's own ports: where its jobs are kept, and where their commands and files come from.
#pragma once

#include <functional>
#include <optional>

#include "agents/ports.hpp"
#include "messages/history.hpp"

namespace gridq {

class Journal {
 public:
  virtual ~Journal() = default;

  /// Goes into the ids of new attempts. If an older copy of the journal can ever take its place,
  /// this must be new each time that it is opened.
  virtual std::uint64_t opening() const = 0;

  /// Replaces what was recorded of these tasks.
  virtual void record(const TaskRecord& record) = 0;
  /// Every task of the job has its outcome.
  virtual void close(JobId job, bool succeeded) = 0;
  /// Of a job that is closed.
  virtual bool succeeded(JobId job) const = 0;
  /// Its tasks that have failed, expired or been cancelled so far, ascending.
  virtual std::vector<TaskRange> unsuccessful(JobId job) = 0;

  /// Runs `then`, as an event of its own, once all that was written before is durable.
  virtual void when_durable(std::function<void()> then) = 0;
};

class HistoryLog {
 public:
  virtual ~HistoryLog() = default;

  /// The task has ended just now. The log fills in `submitted`, since it has the calendar.
  virtual void add(HistoryRecord record) = 0;
  /// The same for an attempt that ran, and was then cancelled, lost or tried again. Nothing learns
  /// from these, but they count as use.
  virtual void add_cut_short(const HistoryRecord& /*record*/) {}
};

/// A file that is large enough for resources to cache.
struct KeyedFile {
  /// They stand for its path, and then for each folder that it lies in.
  std::vector<std::uint64_t> keys;
  Bytes size;
};

/// Its spool holds an attempt's input and takes its output.
class AttemptFiles : public Spool {
 public:
  struct Packed {
    std::string program;
    Bytes input_size;
    /// Why the attempt cannot be sent, if it cannot.
    std::string problem;
    std::vector<CacheableFile> cacheable;
  };

  /// Of the files that one task of an array reads, if its tasks differ in that.
  virtual std::optional<Bytes> data_size(TaskId /*task*/) { return std::nullopt; }

  /// Comes before all else about an attempt, and `discard` last.
  virtual void open(Ticket ticket, TaskId task) = 0;
  /// For an attempt from before a restart: takes up the output that is `kept`.
  virtual void resume(Ticket /*ticket*/) {}
  /// Whether the input is ready for `pack`. After a no, `Broker::on_input_listed` follows.
  /// `cache` is the size of the resource's.
  virtual bool list_input(Ticket /*ticket*/, std::uint8_t /*stream_version*/, Bytes /*cache*/) {
    return true;
  }
  virtual Packed pack(Ticket ticket) = 0;
  /// Leaves the cacheable files that are not wanted out of the input, and returns its size.
  virtual Bytes narrow_input(const Wanted& /*wanted*/) { return {}; }
  /// As in a Capacity.
  virtual std::string_view file_view() const { return {}; }
  /// Those of the attempt's listed inputs and stored outputs that it has not told of yet.
  virtual std::vector<KeyedFile> take_large_files(Ticket /*ticket*/) { return {}; }
  /// As in a KeyedFile, for each path that the task names as an input.
  virtual std::vector<std::uint64_t> input_keys(TaskId /*task*/) { return {}; }
  /// All the output has come. Whether it is written, and after a success its files are in place.
  /// After a no, `Broker::on_spool_change` follows.
  virtual bool store_output(Ticket /*ticket*/, bool /*succeeded*/) { return true; }
  /// Once it is stored: why the output did not reach its place, if it did not.
  virtual std::optional<std::string> deliver(Ticket ticket, bool succeeded) = 0;
};

/// Hears of the jobs that are runs of replicas. It must not call the broker before it returns.
class ReplicaWatcher {
 public:
  virtual ~ReplicaWatcher() = default;

  virtual void on_started(JobId run) = 0;
  virtual void on_ended(JobId run, const Ending& ending) = 0;
  virtual void on_readings(const Readings& readings) = 0;
};

}  // namespace gridq
