// Which column of a job list holds what.
#pragma once

#include <map>

#include "base/table_reader.hpp"

namespace gridq::sim {

struct JobColumn {
  std::size_t place = 0;
  /// Of a bare number, where the heading gives one.
  std::string unit;
};

/// By the names in docs/traces.md.
using JobColumns = std::map<std::string, JobColumn, std::less<>>;

std::vector<TableReader::Column> known_job_columns();
/// `table` was made with `known_job_columns`.
JobColumns find_job_columns(const TableReader& table);
std::vector<std::string> unused_headings(const TableReader& table, const JobColumns& columns);

}  // namespace gridq::sim
