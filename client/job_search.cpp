#include "client/job_search.hpp"

#include <fmt/core.h>

#include <ctime>

#include "base/units.hpp"
#include "base/words.hpp"
#include "live/system/machine.hpp"

namespace gridq {
namespace {

std::optional<double> read_calendar_time(const std::string& text, const char* format) {
  const auto now = static_cast<std::time_t>(live::wall_clock());
  std::tm time{};
  ::localtime_r(&now, &time);
  time.tm_hour = time.tm_min = time.tm_sec = 0;
  const char* const rest = ::strptime(text.c_str(), format, &time);
  time.tm_isdst = -1;
  return rest != nullptr && *rest == '\0' ? std::optional{static_cast<double>(std::mktime(&time))}
                                          : std::nullopt;
}

/// Appends the newest, after those that the search skips. Returns how many match in all.
std::uint64_t collect_matches(Client& client, Search search, TaskRange tasks, std::uint64_t wanted,
                              std::vector<Selected>& jobs) {
  std::optional<std::uint64_t> matches;
  for (bool more = true; more;) {
    search.limit = static_cast<std::uint32_t>(std::clamp<std::uint64_t>(wanted, 1, 2000));
    auto found = client.ask<Found>(search);
    matches = matches.value_or(found.matches);
    found.jobs.resize(std::min<std::uint64_t>(found.jobs.size(), wanted));
    wanted -= found.jobs.size();
    more = found.more && wanted > 0;
    for (JobInfo& job : found.jobs) {
      // By id from here on, so that a job that comes meanwhile shifts nothing.
      search.last = JobId{static_cast<std::uint64_t>(job.id) - 1};
      jobs.push_back({std::move(job), tasks, live::wall_clock()});
    }
    search.skip = 0;
  }
  return *matches;
}

}  // namespace

JobMarks parse_states(std::string_view text) {
  const std::vector<std::string> names{"waiting",   "running", "completed", "failed",
                                       "cancelled", "expired", "paused",    "late",
                                       "at-risk",   "stuck",   "held",      "open"};
  unsigned marks = 0;
  for (const std::string_view word : split(text, ',')) {
    std::string name{trim(word)};
    std::ranges::transform(name, name.begin(), [](unsigned char letter) {
      return letter == '_' ? '-' : static_cast<char>(std::tolower(letter));
    });
    const auto known = std::ranges::find(names, name);
    if (known == names.end()) {
      throw InputError(fmt::format("{} is no state; {}", quote(word), suggest(name, names)));
    }
    marks |= name == "open" ? bit_of(JobMark::waiting) | bit_of(JobMark::running)
                            : bit_of(static_cast<JobMark>(known - names.begin()));
  }
  return static_cast<JobMarks>(marks);
}

double parse_past_time(const std::string& text) {
  for (const char* format : {"%H:%M", "%H:%M:%S", "%F", "%F %H:%M", "%F %T", "%FT%H:%M", "%FT%T"}) {
    if (const std::optional<double> time = read_calendar_time(text, format)) {
      return std::max(*time, 1.0);
    }
  }
  try {
    return std::max(live::wall_clock() - parse_quantity<Duration>(text).value(), 1.0);
  } catch (const InputError&) {
    throw InputError(fmt::format(
        R"({} is no time; write 2h for two hours ago, 14:00, or "2025-03-01 14:00")", quote(text)));
  }
}

bool JobFilter::is_set() const {
  return search.states != 0 || !search.user.empty() || !search.name.empty() ||
         !search.text.empty() || !search.resource.empty() || search.since > 0 || search.until > 0 ||
         limit > 0 || page > 1;
}

Page JobFilter::tasks_of(const Selected& selected) const {
  const EndForecast& forecast = selected.job.forecast;
  const unsigned not_of_job =
      (forecast.at_risk ? 0U : bit_of(JobMark::at_risk)) |
      (forecast.basis == EndForecast::Basis::stuck ? 0U : bit_of(JobMark::stuck)) |
      (selected.job.terms.held.empty() ? bit_of(JobMark::held) : 0U);
  const auto states = static_cast<JobMarks>(search.states & ~not_of_job);
  return {.target = selected.target(),
          .states = states != 0 ? states : search.states,
          .resource = search.resource};
}

Matches search_jobs(Client& client, const Selection& selection, const JobFilter& filter) {
  Matches matches;
  std::vector<Pick> picks = selection.picks();
  std::ranges::stable_sort(picks, std::greater{}, &Pick::last);
  const std::uint64_t limit =
      filter.limit > 0 ? filter.limit : std::numeric_limits<std::uint32_t>::max();
  const std::uint64_t skipped = (filter.page - 1) * limit;
  for (const Pick& pick : picks) {
    Search search = filter.search;
    search.first = pick.first;
    search.last = pick.last;
    search.user = search.user.empty() && !selection.all_users && pick.first != pick.last
                      ? client.access().name
                      : search.user;
    search.skip = skipped - std::min(skipped, matches.count);
    const std::uint64_t room = limit - matches.jobs.size();
    const std::uint64_t most = pick.newest_only ? 1 : std::numeric_limits<std::uint64_t>::max();
    const std::uint64_t wanted = std::min(room, most - std::min(most, search.skip));
    matches.count +=
        std::min(collect_matches(client, search, pick.tasks, wanted, matches.jobs), most);
  }
  std::ranges::reverse(matches.jobs);
  return matches;
}

}  // namespace gridq
