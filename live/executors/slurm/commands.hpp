// What to say to Slurm's commands, and how to read their answers. It keeps to what their manuals
// document, and needs no accounting database.
#pragma once

#include <map>

#include "agents/config/grid_config.hpp"
#include "live/executors/slurm/task_folder.hpp"

namespace gridq::live::slurm {

using Words = std::vector<std::string>;

/// The agent's, without the variables that would change what the commands select or print.
Words command_environment();

/// For `sbatch`: the config's options, then the job's, which override them.
Words options_for(const SlurmConfig& config, const Needs& needs, Duration time_limit);

/// Its arguments are the program, the resource, the folder of all tasks, the batch, and the name of
/// each task's folder. Nothing that a user wrote is in it or among them.
extern const std::string_view batch_script;

enum class Failure : std::uint8_t {
  /// The same request may work later. A submission may also have worked in spite of it.
  passing,
  /// The same, and fewer jobs at a time may work now.
  too_many,
  array_too_large,
  refusal,
};

Failure failure_in(std::string_view errors);

struct ListedJob {
  std::string id;
  std::string state;
  std::string reason;
  /// Between commas.
  std::string partitions;
  /// Empty until Slurm has given it one.
  std::string node;
  std::uint32_t cpus = 0;
  /// Nothing if it is left to the partition.
  std::optional<Duration> time_limit;
  /// Slurm accepts some jobs that it will never start, and leaves them pending. See `rule_out`.
  bool can_never_start = false;

  bool has_ended() const;
  /// Its reason is a limit that no waiting lifts, though perhaps of only one of its partitions.
  bool is_over_a_limit() const;
  bool has_several_partitions() const { return partitions.find(',') != std::string::npos; }
  /// Slurm says so of its account or QOS. Without accounting it may say so of any job.
  bool is_called_invalid() const;
};

using Listing = std::map<Slot, ListedJob>;

Words listing_command();
/// The jobs whose name is `prefix` and a batch.
Listing parse_listing(std::string_view text, std::string_view prefix);

Words limits_command();
/// Slurm shows one reason for all of a job's partitions. So a job with several can never start only
/// if `limits`, the answer to `limits_command`, show that none of them takes it.
void rule_out(Listing& listing, std::string_view limits);

Words sizing_command();
/// The CPUs of the named partitions, or else of the default one. It is 0 if there is no such one.
std::uint32_t parse_size(std::string_view text, std::string_view partitions);

}  // namespace gridq::live::slurm
