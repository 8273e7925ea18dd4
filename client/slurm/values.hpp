// Times, sizes and ids in Slurm's notation. The readers throw an InputError.
#pragma once

#include "messages/client.hpp"

namespace gridq::slurm_commands {

std::string lower_case(std::string_view text);

/// A bare number counts minutes, and seconds are rounded up to a minute.
Duration parse_time_limit(std::string_view text);
/// A bare number counts mebibytes.
Bytes parse_memory(std::string_view text);
/// Seconds since 1970. A time of day is today's, or with `ahead` the next.
double parse_date(std::string_view text, bool ahead);
/// Such as "USR1", for "10", "USR1" or "SIGUSR1".
std::string parse_signal_name(std::string_view text);

/// As sacct has it, "00:01:05", or as squeue has it, "1:05".
std::string elapsed_text(Duration duration, bool is_brief);
/// `unknown` stands for a time of 0.
std::string date_text(double time, std::string_view unknown);
std::string memory_text(Bytes size);

/// Each task of a Slurm array has a job id of its own, which scripts put into file names.
std::uint64_t raw_id(JobId job, std::optional<std::uint32_t> task);
/// The task that such an id stands for, unless a job has that very id.
TaskId task_of_raw_id(std::uint64_t id);
inline constexpr std::uint32_t raw_ids_per_job = 10'000'000;

}  // namespace gridq::slurm_commands
