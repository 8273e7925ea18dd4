// The Standard Workload Format of the Parallel Workloads Archive.
#pragma once

#include "sim/workload/trace.hpp"

namespace gridq::sim {

/// The file may be plain or gzip. Throws an InputError with the line of the first problem.
Trace read_swf(const std::filesystem::path& file);

}  // namespace gridq::sim
