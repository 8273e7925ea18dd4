// The live broker's files: its jobs' commands, inputs, outputs and logs.
#pragma once

#include "live/broker/attempt_inputs.hpp"
#include "live/files/disk_errors.hpp"
#include "live/files/placeholders.hpp"
#include "live/files/stream_format.hpp"
#include "live/journal/sqlite_journal.hpp"
#include "live/system/disk_threads.hpp"

namespace gridq::live {

class JobFiles final : public AttemptFiles {
 public:
  struct Events {
    std::function<void(Ticket, Ending)> on_failure;
    std::function<void(Ticket)> on_input_listed;
    std::function<void(Ticket)> on_change;
    std::function<void(Ticket, Bytes)> on_room;
    /// An open job's, with its edits.
    std::function<const JobTerms&(JobId)> terms_of;
  };

  JobFiles(DiskThreads& disk, fs::path folder, SqliteJournal& journal, Events events);
  ~JobFiles() override;

  DiskThreads& disk() const { return disk_; }
  fs::path log_folder(JobId job) const;
  /// Of the latest attempt, or of an `earlier` one by its number.
  fs::path log_file(TaskId task, RecordHeader::Kind kind, std::uint32_t earlier = 0) const;
  /// They still hold what an earlier attempt wrote.
  bool has_stale_logs(Ticket ticket) const;
  /// Where a remote client's files are held, in `in` and `out`.
  fs::path held_folder(const std::string& token = {}) const { return folder_ / "held" / token; }
  /// Why the attempt's output waits for the disk, if it does.
  const std::string& trouble(Ticket ticket) const;
  /// That of any attempt.
  std::string trouble() const;

  std::optional<Bytes> data_size(TaskId task) override;
  void open(Ticket ticket, TaskId task) override;
  void resume(Ticket ticket) override;
  bool list_input(Ticket ticket, std::uint8_t stream_version, Bytes cache) override;
  Packed pack(Ticket ticket) override;
  Bytes narrow_input(const Wanted& wanted) override;
  std::string_view file_view() const override;
  std::vector<KeyedFile> take_large_files(Ticket ticket) override;
  std::vector<std::uint64_t> input_keys(TaskId task) override;
  Bytes read_ahead(Ticket ticket, Bytes offset, Bytes end) override;
  void rewind(Ticket ticket) override;
  Payload read(Ticket ticket, Bytes offset, Bytes size) override;
  void append(Ticket ticket, const Payload& payload) override;
  bool is_behind(Ticket ticket) const override;
  Bytes kept(Ticket ticket) const override;
  bool store_output(Ticket ticket, bool succeeded) override;
  std::optional<std::string> deliver(Ticket ticket, bool succeeded) override;
  void discard(Ticket ticket) override;

 private:
  struct Arrival;
  struct Transfer;

  /// An attempt that has no files gets a Transfer only once it writes something.
  struct Opened {
    TaskId task;
    std::shared_ptr<const TaskCommands> commands;
    bool reads_local_files = false;
    std::unique_ptr<Transfer> transfer;
  };

  struct RecentJob {
    JobId id{};
    std::shared_ptr<const TaskCommands> commands;
    /// It has no inputs or outputs, and none of its tasks has left a log.
    bool is_bare = false;
  };

  RecentJob& recent(JobId job);
  Transfer& transfer_of(Ticket ticket);
  Transfer* find_transfer(Ticket ticket) const { return opened_.at(ticket).transfer.get(); }
  std::string log_stem(TaskId task) const;
  static void trim_logs(Transfer& transfer);
  void on_change(Ticket ticket);
  void fail(Ticket ticket, const DiskFailure& failure, std::string_view context);

  DiskThreads& disk_;
  fs::path folder_;
  SqliteJournal& journal_;
  Events events_;
  std::shared_ptr<Digests> digests_ = std::make_shared<Digests>();
  std::unordered_map<Ticket, Opened> opened_;
  /// Of attempts that have ended and may still write. A task's next attempt gets in line there.
  std::multimap<TaskId, DiskQueue> retiring_;
  /// The orders used last, the latest at the back. Waiting jobs keep theirs in the journal alone.
  std::vector<RecentJob> recent_;
};

}  // namespace gridq::live
