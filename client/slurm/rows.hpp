// Jobs and tasks as the rows that squeue and sacct list, and the filters that choose among them.
#pragma once

#include "client/selection.hpp"
#include "client/slurm/arguments.hpp"

namespace gridq::slurm_commands {

/// Reads "7", "7_3", "7_[3-5,9]" or "7.batch". Empty if there is no such job.
std::vector<Selected> find_jobs(Client& client, std::string_view id);
/// The same, but that is an InputError.
std::vector<Selected> require_jobs(Client& client, std::string_view id);
/// Of these users, or of all if there are none. Services' replicas are left out.
std::vector<JobInfo> jobs_of(Client& client, const Words& users, bool open_only);
void await_end(Client& client, JobId job);

/// What sbatch noted under the name of one of its flags, or empty.
std::string note_of(const JobInfo& job, std::string_view flag);
std::string slurm_name(const JobInfo& job);
std::string partition_of(const JobInfo& job);

struct SlurmState {
  std::string_view name;
  std::string_view code;
};

struct Row {
  const JobInfo& job;
  const TaskRecord& record;
  /// Several only for waiting tasks, which Slurm lists together.
  std::vector<TaskRange> tasks;
  /// Why it waits, or "None".
  std::string_view reason;
  /// It stands for the job's script, as sacct's row "7.batch" does.
  bool is_batch_step = false;

  SlurmState state() const;
  /// Such as "3" or "4-9%2".
  std::string tasks_text() const;
  std::string id() const;
  std::string raw_id() const;
  /// The exit code and the signal, as in "3:0".
  std::string exit_text() const;
  Duration elapsed() const;
};

/// An empty list lets all pass.
struct RowFilter {
  Words ids;
  Words users;
  Words names;
  Words partitions;
  Words nodes;
  /// Names or codes, or "all".
  Words states;
  /// Jobs that were open at some time between these, in seconds since 1970.
  double since = 0;
  double until = std::numeric_limits<double>::infinity();
  bool splits_waiting = false;
};

/// The grid knows an invited user by another name than their login's.
Words grid_users(const Client& client, Words users);

void each_row(Client& client, const RowFilter& filter,
              const std::function<void(const Row&)>& visit);

}  // namespace gridq::slurm_commands
