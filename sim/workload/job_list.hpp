// A table with a row for each job. docs/traces.md lists its columns.
#pragma once

#include "sim/workload/trace.hpp"

namespace gridq::sim {

/// Throws an InputError with the line and column of the first problem.
Trace parse_job_list(std::string text, const std::string& source, const Classes& classes);

}  // namespace gridq::sim
