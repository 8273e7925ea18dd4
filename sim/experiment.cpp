#include "sim/experiment.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "sim/child_runs.hpp"
#include "sim/runtime/events.hpp"
#include "sim/workload/synthetic.hpp"
#include "sim/workload/trace_file.hpp"

namespace gridq::sim {
namespace {

/// By the workload's position.
using Traces = std::map<std::size_t, Trace>;

Traces read_traces(const GridConfig& config) {
  Traces traces;
  for (std::size_t i = 0; i < config.workloads.size(); ++i) {
    if (const auto* jobs = std::get_if<TraceJobs>(&config.workloads[i].jobs)) {
      traces[i] = read_trace(jobs->file, config.classes);
      require_trace_speed(config.workloads[i], traces[i]);
    }
  }
  return traces;
}

/// When arrivals stop.
Time end_of_arrivals(const GridConfig& config, const Traces& traces) {
  if (config.duration) {
    return Time{} + *config.duration;
  }
  Time end;
  for (std::size_t i = 0; i < config.workloads.size(); ++i) {
    const WorkloadConfig& workload = config.workloads[i];
    if (const auto trace = traces.find(i); trace != traces.end()) {
      const auto& records = trace->second.records;
      const Time last = records.empty() ? Time{} : arrival_of(records.back(), workload);
      end = std::max(end, Time{std::nextafter(last.seconds(), never.seconds())});
    } else if (workload.until < forever) {
      end = std::max(end, Time{} + workload.until);
    } else if (traces.empty()) {
      throw InputError(workload.origin, R"(workload: it never ends; add duration = "1000s" under )"
                                        "[sim], or `until` here");
    }
  }
  return end;
}

/// One policy and one seed. It runs in a child process, and ends it.
class Run {
 public:
  Run(const GridConfig& config, const Policies& policies, std::uint64_t seed, Time end,
      const Child& child, const LearnedStates& learned)
      : config_(config),
        seed_(seed),
        end_(end),
        child_(child),
        grid_(config, policies, seed, learned) {}

  [[noreturn]] void play(const Traces& traces, bool keep_learned) {
    schedule_events(config_, grid_);
    for (std::size_t i = 0; i < config_.workloads.size(); ++i) {
      for (const std::size_t broker : config_.workloads[i].brokers) {
        feeds_.push_back({broker, &config_.workloads[i], source_of(i, broker, traces)});
        schedule_next(feeds_.back());
      }
    }
    RunResult result = grid_.run();
    result.policy = fmt::format("{}/{}", config_.policy.placement, config_.policy.sharing);
    result.seed = seed_;
    child_.finish(nlohmann::ordered_json{
        {"run", to_json(result)}, {"learned", keep_learned ? grid_.learned() : LearnedStates{}}}
                      .dump());
  }

 private:
  struct Feed {
    std::size_t broker = 0;
    const WorkloadConfig* workload = nullptr;
    std::unique_ptr<Source> source;
  };

  std::unique_ptr<Source> source_of(std::size_t index, std::size_t broker,
                                    const Traces& traces) const {
    const WorkloadConfig& workload = config_.workloads[index];
    const Random random{seed_, fmt::format("workload {} {}", index, config_.agents[broker].name)};
    const Time end = std::min(end_, Time{} + workload.until);
    if (traces.contains(index)) {
      return std::make_unique<TraceSource>(workload, config_.classes, traces.at(index), end,
                                           random);
    }
    return std::make_unique<SyntheticSource>(workload, end, random);
  }

  void schedule_next(Feed& feed) {
    if (const std::optional<Arrival> arrival = feed.source->next()) {
      grid_.calendar().at(arrival->time, [this, &feed, job = *arrival] {
        child_.report_progress(job.time.seconds() / end_.seconds());
        grid_.submit(feed.broker, *feed.workload, job);
        schedule_next(feed);
      });
    }
  }

  const GridConfig& config_;
  std::uint64_t seed_;
  Time end_;
  const Child& child_;
  Grid grid_;
  std::deque<Feed> feeds_;
};

}  // namespace

Findings run_experiment(const Experiment& experiment, const Policies& policies,
                        const std::function<void(double)>& on_progress) {
  const GridConfig& common = experiment.configs.front();
  common.require_speeds();
  if (!common.platform.empty()) {
    throw InputError(Origin{common.file.string()}, "sim.platform: it cannot be simulated yet");
  }
  const Traces traces = read_traces(common);
  const Time end = end_of_arrivals(common, traces);

  const auto run = [&](std::size_t index, const Child& child) {
    Run{experiment.configs[index / experiment.seeds],
        policies,
        experiment.first_seed + index % experiment.seeds,
        end,
        child,
        experiment.learned}
        .play(traces, experiment.keep_learned);
  };
  Findings findings;
  for (const std::string& result : run_in_children(experiment.configs.size() * experiment.seeds,
                                                   experiment.parallel, run, on_progress)) {
    const auto json = nlohmann::ordered_json::parse(result);
    findings.runs.push_back(run_result_from(json.at("run")));
    findings.learned = json.at("learned").get<LearnedStates>();
  }
  for (const auto& [workload, trace] : traces) {
    for (const auto& [reason, count] : trace.skipped) {
      findings.skipped[reason] += count;
    }
  }
  return findings;
}

}  // namespace gridq::sim
