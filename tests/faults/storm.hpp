// One seeded run of the real agents under faults: a random grid, random jobs, and a random order
// of things going wrong. Afterwards the faults stop, and an audit looks at what became of the jobs.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace gridq::testing {

/// Deliberate defects, which show that the audit can fail.
enum class Defect : std::uint8_t {
  none,
  acknowledges_before_storing,
  forgets_outcomes,
  overstates_memory,
  never_renews,
  keeps_no_room,
  repeats_attempt_ids,
  forgets_holds,
  forgets_workers,
};

/// What a storm did, to show that it was one.
struct StormCounts {
  std::uint64_t tasks = 0;
  std::uint64_t crashes = 0;
  std::uint64_t partitions = 0;
  std::uint64_t disk_failures = 0;
  std::uint64_t restores = 0;
  std::uint64_t spoiled_frames = 0;
  std::uint64_t pauses = 0;
  std::uint64_t taken_back = 0;
  std::uint64_t reservations = 0;
  std::uint64_t holds = 0;
  std::uint64_t edits = 0;
  std::uint64_t reloads = 0;
  std::uint64_t workers = 0;
};

/// Returns the first broken promise. One seed gives one run.
std::optional<std::string> weather_storm(std::uint64_t seed, StormCounts& counts,
                                         Defect defect = Defect::none);

}  // namespace gridq::testing
