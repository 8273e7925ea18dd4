#include "live/broker/overview.hpp"

#include "live/broker/grid_status.hpp"
#include "live/system/machine.hpp"

namespace gridq::live {
namespace {

constexpr std::size_t most_present_stints = 1000;
constexpr std::size_t longest_stint_name = 80;

std::vector<UserLoad> user_loads(const Broker& broker, const JobIndex& index) {
  std::map<std::string, UserLoad> loads;
  for (const auto& [user, tasks] : index.open_tasks()) {
    loads[user] = {.user = user, .waiting = tasks};
  }
  for (const auto& [task, attempt] : broker.attempts().all()) {
    const auto load = loads.find(attempt.job->view.terms.user);
    if (attempt.started && load != loads.end()) {
      add_use(attempt, load->second.used);
      ++load->second.running;
      --load->second.waiting;
    }
  }
  std::vector<UserLoad> listed;
  listed.reserve(loads.size());
  for (auto& [user, load] : loads) {
    listed.push_back(std::move(load));
  }
  return listed;
}

void add_past_stints(const SqliteJournal& journal, const EventLog& events, Overview& overview) {
  std::map<JobId, JobTerms> jobs;
  for (const Event& event : events.latest_attempts()) {
    const auto [job, is_new] = jobs.try_emplace(event.job);
    if (is_new) {
      job->second = journal.info(event.job).value_or(JobInfo{}).terms;
    }
    Stint::Kind kind = event.ending.succeeded() ? Stint::Kind::completed : Stint::Kind::failed;
    kind = event.state > TaskState::failed ? Stint::Kind::stopped : kind;
    overview.stints.push_back({{event.job, event.tasks.first},
                               job->second.name.substr(0, longest_stint_name),
                               event.resource,
                               kind,
                               event.started,
                               event.time,
                               job->second.requirements.needs.cpus});
  }
}

void add_present_stints(const Broker& broker, const SqliteJournal& journal, Overview& overview) {
  const std::size_t most = overview.stints.size() + most_present_stints;
  for (const auto& [task, attempt] : broker.attempts().all()) {
    const JobView& job = attempt.job->view;
    const double started = journal.trails().started(task);
    if (started == 0 || job.needs().is_replica() || overview.stints.size() >= most) {
      continue;
    }
    Stint stint{task,
                job.terms.name.substr(0, longest_stint_name),
                attempt.resource->name,
                Stint::Kind::running,
                started,
                overview.now,
                job.needs().cpus};
    if (attempt.placed.state == Assignment::State::paused) {
      stint.to = std::max(overview.now - (broker.now() - attempt.placed.changed).value(), started);
      overview.stints.push_back(stint);
      stint.kind = Stint::Kind::paused;
      stint.from = std::exchange(stint.to, overview.now);
    }
    overview.stints.push_back(std::move(stint));
  }
}

void add_forecast(const Broker& broker, const Forecaster& forecaster, Overview& overview) {
  const auto on_calendar = [&](Time time) {
    return overview.now + std::max(time - broker.now(), Duration{}).value();
  };
  for (const ExpectedRun& run : forecaster.bookings()) {
    if (const Job* const job = broker.open_job(run.job); job != nullptr && run.to > broker.now()) {
      overview.stints.push_back({{run.job},
                                 job->view.terms.name.substr(0, longest_stint_name),
                                 run.resource->name,
                                 Stint::Kind::expected,
                                 on_calendar(run.from),
                                 on_calendar(run.to),
                                 run.cpus});
    }
  }
  overview.judged = forecaster.score().judged;
  overview.held = forecaster.score().held;
  overview.median_error = forecaster.score().median_error();
}

}  // namespace

Overview overview_of(const Broker& broker, const SqliteJournal& journal, const JobIndex& index,
                     const EventLog& events) {
  Overview overview{.now = wall_clock(), .users = user_loads(broker, index)};
  add_past_stints(journal, events, overview);
  add_present_stints(broker, journal, overview);
  if (Forecaster* const forecaster = broker.forecaster()) {
    forecaster->refresh();
    add_forecast(broker, *forecaster, overview);
  }
  return overview;
}

}  // namespace gridq::live
