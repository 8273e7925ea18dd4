// What a wait has to say of the tasks that did not succeed.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "client/selection.hpp"

namespace gridq {

struct FailedTask {
  const Selected* of = nullptr;
  TaskRecord record;
  /// Of an array that was made from lines.
  std::string line;
  /// The last line of its stderr.
  std::string last_words;
};

/// The first that failed; or if none did, that were cancelled or expired.
std::vector<FailedTask> first_failures(Client& client, const std::vector<Selected>& selected,
                                       const Counts& counts, std::size_t most);
/// A line or two, indented.
std::string failure_text(const FailedTask& failure);

/// The totals, the jobs' ids, and the first failures.
nlohmann::ordered_json outcome_json(Client& client, const std::vector<Selected>& selected,
                                    const Counts& counts);

}  // namespace gridq
