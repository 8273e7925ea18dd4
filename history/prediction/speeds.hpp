// How fast resources are beside each other, from the jobs that they have run.
#pragma once

#include <map>
#include <span>
#include <string>

#include "messages/history.hpp"

namespace gridq::prediction {

/// For each resource in the records; the fastest has 1.
///
/// Jobs of one name and size should take the same work everywhere, so their times tell the speeds.
/// Where the times are too few or too scattered for that, it goes by the share of a core that jobs
/// got, which shows throttling and outside load but not a slower processor.
std::map<std::string, double> relative_speeds(std::span<const HistoryRecord> records);

}  // namespace gridq::prediction
