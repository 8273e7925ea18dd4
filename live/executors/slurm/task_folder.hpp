// The folder through which the agent and a Slurm job talk about one attempt. It is all that either
// knows of the other, so each can outlive the other. docs/slurm.md lists its files.
#pragma once

#include "live/system/file.hpp"
#include "messages/agent.hpp"

namespace gridq::live::slurm {

/// One place in one submission, as `BATCH.INDEX`. It is known before Slurm gives the job an id.
using Slot = std::string;

class TaskFolder {
 public:
  explicit TaskFolder(fs::path path) : path_(std::move(path)) {}

  const fs::path& path() const { return path_; }
  /// The command's private folder.
  fs::path work() const { return path_ / "work"; }
  /// Its stdout and stderr, as a file stream.
  fs::path log() const { return path_ / "log"; }
  /// The last line that the batch script or the runner wrote about a problem of its own.
  std::string last_error() const;

  /// The attempt is wanted for as long as its order is there.
  void save_order(const Dispatch& dispatch) const;
  std::optional<Dispatch> order() const;
  bool is_revoked() const;
  void revoke() const;

  /// Only the job in an offered slot may run the attempt. Of `claim` and `withdraw`, exactly one
  /// succeeds, so the attempt runs once however often it is submitted.
  void offer(const Slot& slot) const;
  bool claim(const Slot& slot) const;
  bool withdraw(const Slot& slot) const;
  /// The one that is offered or claimed; empty if there is none.
  Slot slot() const;

  /// Its `output_size` is what may be read of the log. It has no ending while the command runs.
  void save_report(const Result& report) const;
  std::optional<Result> report() const;

  /// By the file server's clock, so that the two compare whatever the nodes' clocks say.
  fs::file_time_type ordered_at() const;
  fs::file_time_type reported_at() const;

 private:
  fs::path path_;
};

}  // namespace gridq::live::slurm
