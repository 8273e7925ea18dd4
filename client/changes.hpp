// Cancelling, holding, releasing and editing a selection of jobs, each in one request.
#pragma once

#include "client/job_times.hpp"
#include "client/selection.hpp"

namespace gridq {

std::int32_t parse_priority(std::string_view text);
double parse_budget(std::string_view text);

/// What `gridq edit` has been told to change.
class Edit {
 public:
  /// Reads a flag's text. "none" takes a limit away.
  void set(ChangeJobs::Field field, const std::string& text);
  /// Prints how the times were read. Throws an InputError if nothing is to change.
  ChangeJobs request() const;

 private:
  ChangeJobs change_{.action = ChangeJobs::Action::edit};
  JobTimes times_;
};

/// Prints the broker's warnings, and returns how many tasks it changed.
std::uint64_t change_jobs(const Selection& selection, ChangeJobs change);

}  // namespace gridq
