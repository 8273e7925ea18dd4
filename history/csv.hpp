// The history as CSV. docs/history.md lists the columns.
#pragma once

#include <string>
#include <vector>

#include "messages/history.hpp"

namespace gridq {

inline constexpr Bytes largest_history_file{500'000'000};
inline constexpr std::size_t most_history_rows = 1'000'000;

/// Each ends in a line feed.
std::string history_header();
std::string history_row(const HistoryRecord& record);

/// Throws an InputError with the line and the column of the first problem.
std::vector<HistoryRecord> parse_history(std::string text, const std::string& source);

/// "7", or "7.3" for a task of an array; empty where an imported file had none.
std::string history_id(const HistoryRecord& record);
/// Between blanks.
std::string ids_text(const std::vector<JobId>& jobs);
/// In cores.
double mean_cpu(const Usage& usage);
/// The share of its run time for which each thread had a core.
double core_share(const Usage& usage);

}  // namespace gridq
