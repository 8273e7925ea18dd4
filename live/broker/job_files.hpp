// The live broker's files: its jobs' commands, inputs, outputs and logs.
#pragma once

#include "live/files/placeholders.hpp"
#include "live/files/stream_sink.hpp"
#include "live/files/stream_source.hpp"
#include "live/journal/sqlite_journal.hpp"

namespace gridq::live {

class JobFiles final : public AttemptFiles {
 public:
  struct Events {
    std::function<void(Ticket, std::string problem)> on_failure;
    std::function<void(Ticket)> on_room;
    std::function<void()> on_log;
  };

  JobFiles(Clock& clock, fs::path folder, SqliteJournal& journal, Events events);
  ~JobFiles() override;

  fs::path log_folder(JobId job) const;
  fs::path log_file(TaskId task, RecordHeader::Kind kind) const;
  /// Where a remote client's files are held, in `in` and `out`.
  fs::path held_folder(const std::string& token = {}) const { return folder_ / "held" / token; }

  std::optional<Bytes> data_size(TaskId task) override;
  void open(Ticket ticket, TaskId task) override;
  Packed pack(Ticket ticket) override;
  bool lacks_room(Ticket ticket) const override;
  std::optional<std::string> deliver(Ticket ticket, bool succeeded) override;
  Payload read(Ticket ticket, Bytes offset, Bytes size) override;
  void append(Ticket ticket, const Payload& payload) override;
  void discard(Ticket ticket) override;

 private:
  struct Transfer;

  std::shared_ptr<const TaskCommands> commands_of(JobId job);
  void write_log(TaskId task, RecordHeader::Kind kind, std::string_view bytes) const;
  void begin_output(Transfer& transfer);
  void await_room(Ticket ticket, Transfer& transfer, const std::exception& error);
  void fail(Ticket ticket, Transfer& transfer, const std::exception& error);

  Clock& clock_;
  fs::path folder_;
  SqliteJournal& journal_;
  Events events_;
  std::unordered_map<Ticket, std::unique_ptr<Transfer>> transfers_;
  /// The orders used last, the latest at the back. Waiting jobs keep theirs in the journal alone.
  std::vector<std::pair<JobId, std::shared_ptr<const TaskCommands>>> recent_;
};

}  // namespace gridq::live
