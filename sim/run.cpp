#include "sim/run.hpp"

#include <fmt/core.h>

#include "sim/runtime/events.hpp"
#include "sim/runtime/profiles.hpp"
#include "sim/workload/synthetic.hpp"

namespace gridq::sim {

struct Run::Parts {
  struct Feed {
    std::size_t broker = 0;
    const WorkloadConfig* workload = nullptr;
    std::unique_ptr<Source> source;
    /// Of its arrivals so far, where later ones may come after them.
    std::optional<std::vector<JobId>> ids;
  };

  Parts(const Scenario& of, const Policies& policies, std::uint64_t with_seed, Observer& observer)
      : scenario(of), seed(with_seed), grid(of, policies, with_seed, observer) {}

  std::unique_ptr<Source> source_of(std::size_t index, std::size_t broker) const {
    const GridConfig& config = scenario.config;
    const WorkloadConfig& workload = config.workloads[index];
    const Random random{seed, fmt::format("workload {} {}", index, config.agents[broker].name)};
    const Time end = std::min(scenario.end, Time{} + workload.until);
    if (const auto trace = scenario.traces.find(index); trace != scenario.traces.end()) {
      return std::make_unique<TraceSource>(workload, config.classes, *trace->second, end, random);
    }
    return std::make_unique<SyntheticSource>(workload, end, random);
  }

  void schedule_next(Feed& feed) {
    if (const std::optional<Arrival> arrival = feed.source->next()) {
      grid.calendar().at(arrival->time, [this, &feed, job = *arrival]() mutable {
        on_progress(job.time.seconds() / scenario.end.seconds());
        job.number = ++arrivals;
        job.program.workload =
            static_cast<std::size_t>(feed.workload - scenario.config.workloads.data());
        for (const auto& [position, tie] : job.after) {
          (job.terms.*tie->jobs).push_back(feed.ids->at(position));
        }
        const JobId id = grid.submit(feed.broker, *feed.workload, job);
        if (feed.ids) {
          feed.ids->push_back(id);
        }
        schedule_next(feed);
      });
    } else if (--open_feeds == 0) {
      grid.wind_down();
    }
  }

  const Scenario& scenario;
  std::uint64_t seed;
  Grid grid;
  std::optional<ProfilePlayer> profiles;
  std::deque<Feed> feeds;
  std::uint64_t arrivals = 0;
  std::size_t open_feeds = 0;
  std::function<void(double)> on_progress;
};

Run& Run::in_this_process(const Scenario& scenario, const Policies& policies, std::uint64_t seed,
                          Observer& observer) {
  static Run run{new Parts{scenario, policies, seed, observer}};
  return run;
}

RunResult Run::play(const std::function<void(double)>& on_progress) {
  Parts& run = *parts_;
  const GridConfig& config = run.scenario.config;
  run.on_progress = on_progress;
  schedule_events(config, run.grid);
  if (run.scenario.platform != nullptr) {
    run.profiles.emplace(*run.scenario.platform, config, run.grid, run.seed, run.scenario.end);
  }
  for (std::size_t i = 0; i < config.workloads.size(); ++i) {
    for (const std::size_t broker : config.workloads[i].brokers) {
      run.feeds.push_back({broker, &config.workloads[i], run.source_of(i, broker)});
      if (const auto trace = run.scenario.traces.find(i);
          trace != run.scenario.traces.end() && trace->second->has_dependencies) {
        run.feeds.back().ids.emplace();
      }
    }
  }
  run.open_feeds = run.feeds.size();
  for (Parts::Feed& feed : run.feeds) {
    run.schedule_next(feed);
  }
  if (run.feeds.empty()) {
    run.grid.wind_down();
  }
  RunResult result = run.grid.run();
  result.policy = policy_name(config);
  result.seed = run.seed;
  return result;
}

LearnedStates Run::learned() const { return parts_->grid.learned(); }

}  // namespace gridq::sim
