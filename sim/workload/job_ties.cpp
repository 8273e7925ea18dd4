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

struct JobSize {
  std::size_t row = 0;
  std::size_t record = 0;
  std::uint32_t tasks = 0;
};

void check_pairs(const Trace& trace, const std::vector<JobTies>& ties,
                 const std::vector<JobSize>& sizes) {
  for (const auto& [row, record, tasks] : sizes) {
    for (const auto& [position, tie] : trace.records[record].after) {
      if (tie->jobs == &JobTerms::after_each && sizes[position].tasks != tasks) {
        throw InputError(ties[row].origin,
                         fmt::format("after_each: that job has {} tasks, and this one {}",
                                     sizes[position].tasks, tasks));
      }
    }
  }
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
  std::vector<JobSize> sizes;
  for (const std::size_t row : order) {
    Trace::Record& record = trace.records.emplace_back(std::move(rows[row]));
    record.continues_array = leaders[row] != row;
    for (const auto& [tie, name] : ties[row].after) {
      const auto earlier = positions.find(name);
      if (earlier == positions.end()) {
        throw InputError(ties[row].origin,
                         fmt::format(R"({}: no job that arrives before this one has the id "{}")",
                                     tie->column, printable(name)));
      }
      record.after.push_back({earlier->second, tie});
      trace.has_dependencies = true;
    }
    jobs += record.continues_array ? 0 : 1;
    if (record.continues_array) {
      ++sizes.back().tasks;
    } else {
      sizes.push_back({row, trace.records.size() - 1, record.tasks > 0 ? record.tasks : 1});
    }
    positions[record.id.empty() ? std::to_string(row + 1) : record.id] = jobs - 1;
    if (!ties[row].array.empty()) {
      positions[ties[row].array] = jobs - 1;
      record.id = ties[row].array;
    }
  }
  check_pairs(trace, ties, sizes);
}

}  // namespace gridq::sim
