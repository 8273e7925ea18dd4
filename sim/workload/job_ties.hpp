// Resolves the columns of a job list that name other rows: `array`, and `after` and its kin.
#pragma once

#include "sim/workload/trace.hpp"

namespace gridq::sim {

struct JobTies {
  Origin origin;
  /// Empty for a row that is a job of its own.
  std::string array;
  std::vector<std::pair<const Tie*, std::string>> after;
};

/// `ties` has one for each of the trace's records, which are still in the order of the file.
/// Puts them in the order of their arrival. Throws an InputError for a name that fits no row.
void tie_jobs(Trace& trace, const std::vector<JobTies>& ties);

}  // namespace gridq::sim
