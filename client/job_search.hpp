// Finding jobs by their state, user, name, resource and time.
#pragma once

#include "client/selection.hpp"

namespace gridq {

/// Such as "failed" or "running,at-risk". These two throw an InputError that says what they take.
JobMarks parse_states(std::string_view text);
/// Seconds since 1970, from a span back such as "2h", a time of today, or a date.
double parse_past_time(const std::string& text);

struct JobFilter {
  Search search;
  /// Of jobs on a page, or 0 for all.
  std::uint64_t limit = 0;
  std::uint64_t page = 1;

  bool is_set() const;
  /// Asks for the tasks that made their job match.
  Page tasks_of(const Selected& selected) const;
};

struct Matches {
  /// Ascending, with their forecasts. The first page has the newest.
  std::vector<Selected> jobs;
  /// On all pages.
  std::uint64_t count = 0;
};

Matches search_jobs(Client& client, const Selection& selection, const JobFilter& filter);

}  // namespace gridq
