// A job that another comes after.
#pragma once

#include <array>
#include <string_view>

#include "messages/job.hpp"

namespace gridq::sim {

/// One way of coming after a job: its column in a job list, and where it goes in a job's terms.
struct Tie {
  std::string_view column;
  std::vector<JobId> JobTerms::*jobs;
};

inline constexpr std::array<Tie, 3> ways_of_tying{{{"after", &JobTerms::after},
                                                   {"after_each", &JobTerms::after_each},
                                                   {"after_any", &JobTerms::after_any}}};

struct Earlier {
  /// Among the arrivals of its source.
  std::size_t position = 0;
  const Tie* tie = nullptr;
};

}  // namespace gridq::sim
