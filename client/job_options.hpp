// What a user says about a job, and the order that is made from it.
#pragma once

#include <set>

#include "client/grid_choice.hpp"
#include "client/job_times.hpp"
#include "client/scripts.hpp"

namespace gridq {

struct JobOptions {
  GridChoice grid;
  Order order;
  JobTimes times;
  bool hold = false;
  std::optional<Duration> time_limit;
  std::optional<std::uint32_t> cpus;
  std::optional<Bytes> memory;
  std::optional<Bytes> log_limit;
  std::string cwd;
  std::vector<std::string> variables;
  std::vector<std::string> after;
  std::vector<std::string> after_each;
  std::vector<std::string> after_any;
  std::string each_line;
  std::vector<std::string> each;
  std::string each_row;
  std::optional<Duration> grace;
  std::optional<Bytes> memory_limit;
  std::optional<Script> script;
  bool scratch = false;
  /// The broker only says what would become of it.
  bool dry_run = false;
  /// Its warnings are not printed.
  bool quiet = false;

  bool comes_after_others() const {
    return !after.empty() || !after_each.empty() || !after_any.empty();
  }
};

struct PreparedJob {
  Order order;
  /// Of all its tasks.
  std::set<std::string> inputs;
};

/// Checks the options and the paths, without the broker. It leaves `after` to `submit`.
PreparedJob prepare(const JobOptions& options);

struct Submitted {
  std::shared_ptr<Client> client;
  /// After a dry run it has no job.
  Accepted accepted;
  Needs needs;
  std::uint64_t tasks = 0;
  /// Where its outputs belong.
  std::filesystem::path home;
};

/// Checks the options, sends the job with its inputs, and prints the broker's warnings.
/// The client then catches Ctrl-C.
Submitted submit(const JobOptions& options);

void print_warnings(const Accepted& accepted);

}  // namespace gridq
