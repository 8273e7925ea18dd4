// Batsim's JSON workloads. Jobs with a delay profile are read, and the others counted as skipped.
#pragma once

#include "sim/workload/trace.hpp"

namespace gridq::sim {

/// Throws an InputError that names the job or profile at fault, or the profile types if no job is
/// left.
Trace parse_batsim(std::string_view text, const std::string& source);

}  // namespace gridq::sim
