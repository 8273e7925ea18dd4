// Run times predicted from the size of a job's input, for the names where that has lately done
// better than going by the name alone.
#pragma once

#include "agents/average.hpp"
#include "broker/placement/placement.hpp"
#include "history/prediction/run_times.hpp"

namespace gridq {

class Predictions {
 public:
  struct Curves {
    const prediction::NamedRunTimes* times = nullptr;
    /// The mean logarithm of the factor by which they have been off.
    double error = 0;
  };

  /// They hold until the next `add`.
  std::optional<Curves> trusted(const std::string& name) const;
  /// `by_name` is what the job was estimated at without its size.
  void add(const std::string& name, const std::string& resource, prediction::Sample sample,
           Duration by_name);

 private:
  struct Record {
    /// While all jobs of a name have this one size, the name says it all, at no cost.
    std::optional<Bytes> only_size;
    Average by_size{0.05};
    Average by_name{0.05};
    std::uint64_t rounds = 0;
  };

  prediction::RunTimes times_;
  std::unordered_map<std::string, Record> records_;
};

}  // namespace gridq
