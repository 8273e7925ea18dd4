// The jobs and tasks that a command line names: 7, 7-9, 7.3, 7.3-5, `last` and `all`.
#pragma once

#include "client/grid_choice.hpp"

namespace gridq {

struct Selected {
  JobInfo job;
  TaskRange tasks = all_tasks;
  /// When its forecast was heard, in seconds since 1970.
  double heard = 0;

  Target target() const { return {job.id, tasks}; }
  /// The tasks of the job that the range covers.
  std::vector<TaskRange> ranges() const;
  /// Each of them, in order.
  void each_task(const std::function<void(TaskId)>& visit) const;
  std::string label() const;
};

std::string label_of(JobId job);
/// "7", or for an array's tasks "7.3" or "7.3-5".
std::string label_of(const JobInfo& job, TaskRange tasks);

struct Selection {
  enum class Use : std::uint8_t { look, await, change };

  GridChoice grid;
  std::vector<std::string> words;
  /// Stands for `words` if there are none. Without it, some must be given.
  std::string usual;
  bool all_users = false;
  bool forecasts = false;

  /// Anyone may look at a job that they name by its id. Changing another's takes --all-users.
  /// A service's replica is awaited or changed only if its id is named.
  std::vector<Selected> resolve(Client& client, Use use = Use::look) const;

  /// For the broker to resolve, however many jobs they are.
  std::vector<Pick> picks() const;

 private:
  std::vector<std::string> each_word() const;
  std::vector<Selected> resolve_word(Client& client, std::string_view word, Use use) const;
};

/// All pages of it.
std::vector<JobInfo> find_all(Client& client, Find find);

/// Waits until they have all ended, or for that long.
bool end_within(Client& client, const std::vector<Selected>& selected, Duration patience);

/// A job that has just been accepted.
Selected select_job(Client& client, JobId job);

}  // namespace gridq
