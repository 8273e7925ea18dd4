// A row for each job of a run: Batsim's columns, so that its tools read the file, and then ours.
#pragma once

#include <fstream>

#include "sim/experiment/core_numbers.hpp"
#include "sim/observer.hpp"

namespace gridq::sim {

class JobsCsv {
 public:
  JobsCsv(std::filesystem::path path, const GridConfig& config);

  void add(const JobOutcome& job);
  /// Throws an InputError unless all of it has been written.
  void close();

 private:
  void check() const;

  std::filesystem::path path_;
  const GridConfig& config_;
  std::size_t first_resource_;
  /// For each resource.
  std::vector<CoreNumbers> cores_;
  std::ofstream file_;
};

}  // namespace gridq::sim
