// What a replay is made from: a history, and what it shows of the grid that ran it.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "agents/config/settings.hpp"
#include "messages/client.hpp"

namespace gridq::sim {

/// Only ratios of speeds are measured, so the fastest resource is given this one.
inline constexpr Speed fastest_replayed{1e9};

struct RecordedResource {
  Capacity capacity;
  /// Unknown for one that ran no job.
  std::optional<Speed> speed;
  std::uint64_t jobs = 0;
};

class Recording {
 public:
  /// There is at least one record. `agents` are those of a running grid, if one was asked.
  Recording(std::vector<HistoryRecord> records, const std::vector<AgentStatus>& agents);

  /// Those that ran a job, and those that are up.
  const std::map<std::string, RecordedResource>& resources() const { return resources_; }
  /// The least that any job spent on its way to a resource and back.
  Duration round_trip() const { return round_trip_; }

  /// As a trace. With `sent_only`, an input is only what travelled.
  std::string job_list(const Classes& classes, bool sent_only) const;
  /// What really happened, for people to compare with.
  std::string summary() const;

 private:
  std::vector<HistoryRecord> records_;
  std::map<std::string, RecordedResource> resources_;
  /// If every job had to queue, the least wait is no round trip; so it is at most this.
  Duration round_trip_{0.25};
};

}  // namespace gridq::sim
