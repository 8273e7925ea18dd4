#include "live/broker/watch_api.hpp"

#include <fmt/core.h>

#include "live/broker/overview.hpp"

namespace gridq::live {

WatchApi::WatchApi(const Broker& broker, SqliteJournal& journal, const JobQueries& jobs,
                   Alarm& again)
    : broker_(broker), journal_(journal), jobs_(jobs), again_(again) {
  journal.add_listener(index_);
  journal.add_listener(events_);
}

bool WatchApi::has_whole_index(bool with_resources) {
  constexpr Duration between_slices{0.001};
  const bool is_whole = index_.catch_up(with_resources);
  if (!is_whole) {
    again_.ring_by(broker_.now() + between_slices);
  }
  return is_whole;
}

std::optional<Answer> WatchApi::answer(const Search& search) {
  constexpr std::size_t most_ranges = 200'000;
  if (!has_whole_index(!search.resource.empty())) {
    return std::nullopt;
  }
  jobs_.refresh_forecasts();
  const JobIndex::Hits hits = index_.search(search);
  Found found{.matches = hits.matches};
  std::size_t ranges = 0;
  for (auto id = hits.jobs.begin(); id != hits.jobs.end() && ranges < most_ranges; ++id) {
    JobInfo& job = found.jobs.emplace_back(jobs_.job(*id));
    jobs_.add_forecast(job);
    ranges += job.terms.tasks.size() + job.terms.after.size();
  }
  found.more = search.skip + found.jobs.size() < found.matches;
  return found;
}

std::optional<Answer> WatchApi::answer(const ReadEvents& request) {
  if (request.follow) {
    again_.ring_by(alerts_.review());
  }
  EventPage page = events_.read(request);
  if (request.follow && !request.from_now && page.events.empty() && !page.missed) {
    return std::nullopt;
  }
  std::set<JobId> jobs;
  for (const Event& event : page.events) {
    jobs.insert(event.job);
  }
  for (const JobId id : jobs) {
    if (std::optional<JobInfo> job = journal_.info(id)) {
      job->terms = {.name = job->terms.name, .requirements = {job->terms.requirements.needs}};
      jobs_.add_forecast(*job);
      page.jobs.push_back(std::move(*job));
    }
  }
  return page;
}

std::optional<Answer> WatchApi::answer(const GetOverview& /*request*/) {
  if (!has_whole_index(false)) {
    return std::nullopt;
  }
  return overview_of(broker_, journal_, index_, events_);
}

Description WatchApi::describe(TaskId task, const std::string& asker) const {
  const JobInfo job = jobs_.job(task.job);
  if (!TaskSet{job.terms.tasks}.contains(task.task)) {
    throw InputError(
        fmt::format("job {} has no task {}", static_cast<std::uint64_t>(task.job), task.task));
  }
  const TaskCommands commands{journal_.order(task.job)};
  const Order& order = commands.order();
  Command command = commands.of(task);
  // A retry has the environment of whoever first submitted the job.
  if (asker != (order.terms.user.empty() ? job.user : order.terms.user)) {
    for (std::string& variable : command.environment) {
      variable.resize(std::min(variable.find('='), variable.size()));
    }
  }
  const std::string& home = order.home.empty() ? order.remote_home : order.home;
  return {.record = jobs_.record(task),
          .arguments = std::move(command.arguments),
          .line = job.is_array ? commands.line_of(task.task) : "",
          .folder = command.folder.empty() ? home : command.folder,
          .is_staged = command.folder.empty(),
          .inputs = std::move(command.inputs),
          .outputs = std::move(command.outputs),
          .image = command.image,
          .environment = std::move(command.environment)};
}

}  // namespace gridq::live
