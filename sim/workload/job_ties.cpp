#include "sim/workload/job_ties.hpp"

#include <fmt/core.h>

#include <numeric>
#include <unordered_map>

#include "base/strings.hpp"

namespace gridq::sim {
namespace {

/// For each row, the first row of its array, with which it arrives.
std::vector<std::size_t> leaders_of(const std::vector<JobTies>& ties) {
  std::unordered_map<std::string_view, std::size_t> first_rows;
  std::vector<std::size_t> leaders(ties.size());
  for (std::size_t row = 0; row < ties.size(); ++row) {
    const std::string& array = ties[row].array;
    leaders[row] = array.empty() ? row : first_rows.try_emplace(array, row).first->second;
  }
  return leaders;
}

}  // namespace

void tie_jobs(Trace& trace, const std::vector<JobTies>& ties) {
  const std::vector<std::size_t> leaders = leaders_of(ties);
  std::vector<Trace::Record> rows = std::exchange(trace.records, {});
  for (std::size_t row = 0; row < rows.size(); ++row) {
    rows[row].submitted = rows[leaders[row]].submitted;
  }
  std::vector<std::size_t> order(rows.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t row) {
    return std::pair{rows[row].submitted, leaders[row]};
  });

  std::unordered_map<std::string, std::size_t> positions;
  std::size_t jobs = 0;
  for (const std::size_t row : order) {
    Trace::Record& record = trace.records.emplace_back(std::move(rows[row]));
    record.continues_array = leaders[row] != row;
    for (const std::string& name : ties[row].after) {
      const auto earlier = positions.find(name);
      if (earlier == positions.end()) {
        throw InputError(
            ties[row].origin,
            fmt::format(R"(after: no job that arrives before this one has the id "{}")",
                        printable(name)));
      }
      record.after.push_back(earlier->second);
      trace.has_dependencies = true;
    }
    jobs += record.continues_array ? 0 : 1;
    positions[record.id.empty() ? std::to_string(row + 1) : record.id] = jobs - 1;
    if (!ties[row].array.empty()) {
      positions[ties[row].array] = jobs - 1;
      record.id = ties[row].array;
    }
  }
}

}  // namespace gridq::sim
