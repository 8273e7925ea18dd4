#include "client/selection.hpp"

#include <fmt/core.h>

#include "base/strings.hpp"
#include "broker/task_set.hpp"
#include "live/system/machine.hpp"

namespace gridq {
namespace {

struct Chosen {
  Find find;
  TaskRange tasks = all_tasks;
  /// It names one job, which must exist.
  bool exact = false;
};

template <class Number>
std::optional<std::pair<Number, Number>> parse_span(std::string_view text) {
  const std::size_t dash = text.find('-');
  const auto first = parse_number<Number>(text.substr(0, dash));
  const auto last =
      dash == std::string_view::npos ? first : parse_number<Number>(text.substr(dash + 1));
  return first && last && *first <= *last ? std::optional{std::pair{*first, *last}} : std::nullopt;
}

Chosen parse_choice(std::string_view word, bool all_users) {
  const std::size_t dot = word.find('.');
  const std::string_view jobs = word.substr(0, dot);
  Chosen choice{.find = {.newest_only = jobs == "last", .all_users = all_users}};
  const auto ids = parse_span<std::int64_t>(jobs);
  const auto tasks = dot == std::string_view::npos
                         ? std::pair{all_tasks.first, all_tasks.last}
                         : parse_span<std::uint32_t>(word.substr(dot + 1));
  if (!tasks || (!ids && jobs != "last" && jobs != "all")) {
    throw InputError(fmt::format(R"("{}" names no job; write 7, 7-9, 7.3, 7.3-5, last or all)",
                                 printable(word)));
  }
  choice.tasks = {tasks->first, tasks->second};
  if (ids) {
    choice.exact = ids->first == ids->second;
    choice.find = {static_cast<JobId>(ids->first), static_cast<JobId>(ids->second), false,
                   all_users || choice.exact};
  }
  return choice;
}

}  // namespace

std::vector<JobInfo> find_all(Client& client, Find find) {
  std::vector<JobInfo> jobs;
  for (bool more = true; more;) {
    auto found = client.ask<Found>(find);
    std::ranges::move(found.jobs, std::back_inserter(jobs));
    more = found.more;
    find.first = more ? JobId{static_cast<std::uint64_t>(jobs.back().id) + 1} : find.first;
  }
  return jobs;
}

std::vector<TaskRange> Selected::ranges() const { return TaskSet{job.terms.tasks}.take(tasks); }

void Selected::each_task(const std::function<void(TaskId)>& visit) const {
  for (const TaskRange range : ranges()) {
    for (std::uint64_t task = range.first; task <= range.last; ++task) {
      visit({job.id, static_cast<std::uint32_t>(task)});
    }
  }
}

std::string Selected::label() const { return label_of(job, tasks); }

std::string label_of(JobId job) { return std::to_string(static_cast<std::uint64_t>(job)); }

std::string label_of(const JobInfo& job, TaskRange tasks) {
  if (!job.is_array || tasks == all_tasks) {
    return label_of(job.id);
  }
  return fmt::format("{}.{}{}", label_of(job.id), tasks.first,
                     tasks.size() > 1 ? fmt::format("-{}", tasks.last) : "");
}

std::vector<Selected> Selection::resolve_word(Client& client, std::string_view word,
                                              Use use) const {
  Chosen choice = parse_choice(word, all_users);
  choice.find.forecasts = forecasts;
  std::vector<Selected> selected;
  for (JobInfo& job : find_all(client, choice.find)) {
    if (use != Use::look && !choice.exact && job.terms.requirements.needs.is_replica()) {
      continue;
    }
    if (use == Use::change && !all_users && job.user != client.access().name) {
      throw InputError(
          fmt::format("job {} is {}'s; add --all-users if you mean it", word, printable(job.user)));
    }
    if (Selected one{std::move(job), choice.tasks, live::wall_clock()}; !one.ranges().empty()) {
      selected.push_back(std::move(one));
    }
  }
  if (selected.empty() && (choice.exact || choice.find.newest_only)) {
    throw InputError(
        fmt::format("there is no job {}, or it is no longer kept; `gridq jobs` lists yours", word));
  }
  return selected;
}

std::vector<std::string> Selection::each_word() const {
  if (words.empty() && usual.empty()) {
    throw InputError("name the jobs: an id such as 7, a range, `last` or `all`");
  }
  std::vector<std::string> single;
  for (const std::string& list : words.empty() ? std::vector{usual} : words) {
    for (const std::string_view word : split(list, ',')) {
      single.emplace_back(trim(word));
    }
  }
  return single;
}

std::vector<Selected> Selection::resolve(Client& client, Use use) const {
  std::vector<Selected> selected;
  for (const std::string& word : each_word()) {
    std::ranges::move(resolve_word(client, word, use), std::back_inserter(selected));
  }
  return selected;
}

std::vector<Pick> Selection::picks() const {
  std::vector<Pick> picks;
  for (const std::string& word : each_word()) {
    const Chosen choice = parse_choice(word, all_users);
    picks.push_back({choice.find.first, choice.find.last, choice.find.newest_only, choice.tasks});
  }
  return picks;
}

bool end_within(Client& client, const std::vector<Selected>& selected, Duration patience) {
  constexpr double one_look = 0.001;
  const double end = live::uptime() + patience.value();
  for (const Selected& one : selected) {
    for (Counts counts{.waiting = 1}; counts.ended() < counts.total();) {
      const double left = end - live::uptime();
      counts = client.ask<Counts>(
          Watch{one.target(), counts.ended(), Duration{std::max(left, one_look)}});
      if (left <= 0 && counts.ended() < counts.total()) {
        return false;
      }
    }
  }
  return true;
}

Selected select_job(Client& client, JobId job) {
  return {client.ask<Found>(Find{job, job, false, true}).jobs.at(0)};
}

}  // namespace gridq
