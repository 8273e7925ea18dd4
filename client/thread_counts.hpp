// The variables by which libraries size their thread pools.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace gridq {

/// Sets to `cpus` those that the user has not chosen in `environment`.
void add_thread_counts(std::uint32_t cpus, std::vector<std::string>& environment);

}  // namespace gridq
