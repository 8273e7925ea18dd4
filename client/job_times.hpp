// A job's deadline, expiry and earliest start, as the user gave them.
#pragma once

#include "client/moments.hpp"
#include "messages/job.hpp"

namespace gridq {

struct JobTimes {
  std::optional<Moment> deadline;
  std::optional<Moment> expire;
  std::optional<Moment> not_before;

  /// As the time that remains now. Throws an InputError if they contradict each other.
  void apply(JobTerms& terms) const;
  void print_readings() const;
};

}  // namespace gridq
