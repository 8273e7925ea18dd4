// The inputs of a job from another machine: what its client uploaded, and over that the outputs
// that the broker holds of the jobs that it comes after.
#pragma once

#include "live/files/tree.hpp"
#include "live/journal/sqlite_journal.hpp"

namespace gridq::live {

/// Fills in `order.earlier`. Returns warnings of files that will not pass from job to job.
std::vector<std::string> link_to_earlier_jobs(Order& order, const SqliteJournal& journal);

/// `held` has a folder for each token. Throws if an input is nowhere.
FileTree list_held_inputs(const fs::path& held, const Order& order,
                          const std::vector<std::string>& inputs, std::uint8_t stream_version);

}  // namespace gridq::live
