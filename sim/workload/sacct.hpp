// What is particular to the job lists that Slurm's sacct prints.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace gridq::sim {

/// The job's id, if `id` is that of one of its steps, like 11.batch, 11_3.extern or 11.0.
std::optional<std::string_view> job_of_step(std::string_view id);

/// A count, which sacct shortens from 2048 to 2K.
std::optional<double> parse_sacct_count(std::string_view text);

}  // namespace gridq::sim
