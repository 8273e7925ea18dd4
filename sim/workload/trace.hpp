// Jobs replayed from a log.
#pragma once

#include <map>

#include "sim/workload/source.hpp"

namespace gridq::sim {

struct Trace {
  struct Record {
    /// From the log's first record.
    Duration submitted;
    Duration run_time;
    /// The run time, where the log has no request.
    Duration requested_time;
    std::uint32_t cpus = 1;
  };

  /// In the order of submission.
  std::vector<Record> records;
  /// Counts by reason.
  std::map<std::string, std::uint64_t> skipped;
};

/// When a record arrives in the simulation.
Time arrival_of(const Trace::Record& record, const WorkloadConfig& workload);

class TraceSource final : public Source {
 public:
  TraceSource(const WorkloadConfig& workload, const Trace& trace, Time end, Random random)
      : workload_(workload), trace_(trace), end_(end), random_(random) {}

  std::optional<Arrival> next() override;

 private:
  const WorkloadConfig& workload_;
  const Trace& trace_;
  Time end_;
  Random random_;
  std::size_t position_ = 0;
};

}  // namespace gridq::sim
