// The Standard Workload Format of the Parallel Workloads Archive.
#pragma once

#include "sim/workload/trace.hpp"

namespace gridq::sim {

/// Throws an InputError with the line of the first problem.
Trace parse_swf(std::string_view text, const std::string& source);

}  // namespace gridq::sim
