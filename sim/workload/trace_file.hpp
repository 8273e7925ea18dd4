// Reads a workload's trace, in whichever format it is.
#pragma once

#include "sim/workload/trace.hpp"

namespace gridq::sim {

/// The file may be plain or gzip. Its ending tells its format, or else its first line does.
/// Throws an InputError with the line of the first problem.
Trace read_trace(const std::filesystem::path& file, const Classes& classes);

/// Throws an InputError if the trace has run times, and the workload no speed for them.
void require_trace_speed(const WorkloadConfig& workload, const Trace& trace);

}  // namespace gridq::sim
