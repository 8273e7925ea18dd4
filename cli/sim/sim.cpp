#include "cli/sim/verbs.hpp"

#include <fmt/core.h>

#include <thread>

#include "base/files.hpp"
#include "base/strings.hpp"
#include "base/words.hpp"
#include "cli/grid_flags.hpp"
#include "sim/experiment/comparison.hpp"
#include "sim/experiment/replay/replay.hpp"
#include "sim/experiment/runner.hpp"

namespace gridq::cli {
namespace {

void protect_inputs(const std::string& history, const GridConfig& config) {
  refuse_overwriting("--save-history", history, config.file);
  refuse_overwriting("--save-history", history, config.platform);
  for (const WorkloadConfig& workload : config.workloads) {
    if (const auto* const trace = std::get_if<TraceJobs>(&workload.jobs)) {
      refuse_overwriting("--save-history", history, trace->file);
    }
  }
}

void check_flags(const sim::SimOptions& options, const sim::Experiment& experiment) {
  protect_inputs(options.save_history, experiment.variants().front().scenario.config);
  const bool saves = !options.save_learned.empty() || !options.save_history.empty();
  if (saves && (experiment.runs() > 1 || options.on_grid)) {
    throw InputError(Origin{options.save_history.empty() ? "--save-learned" : "--save-history"},
                     "it saves one run, made here; give one policy and one seed");
  }
  if ((options.on_grid || options.only > 0) && options.out.empty()) {
    throw InputError(Origin{options.on_grid ? "--on-grid" : "--only"},
                     "the runs need a folder to meet in; add --out DIR");
  }
  if (options.only > experiment.runs()) {
    throw InputError(Origin{"--only"}, "the experiment has " + counted(experiment.runs(), "run"));
  }
}

ExitCode simulate(const sim::SimOptions& options) {
  const sim::Experiment experiment{options};
  check_flags(options, experiment);
  for (const std::string& note : experiment.notes()) {
    fmt::print(stderr, "gridq: {}\n", printable(note));
  }
  if (!options.save_learned.empty()) {
    make_folder(options.save_learned);
  }
  std::optional<sim::OutFolder> out;
  if (!options.out.empty()) {
    out.emplace(options.out, experiment);
  }
  const sim::Runner runner{options, experiment, out ? &*out : nullptr};
  if (options.only > 0) {
    runner.results(options.only - 1, 1);
    return ExitCode::success;
  }
  const sim::Findings findings{experiment, runner.results(0, experiment.runs())};
  fmt::print("{}", options.json ? findings.json() : as_text(findings));
  std::fflush(stdout);
  if (out) {
    fmt::print(stderr, "Wrote {}\n", printable(out->summarise(findings).string()));
  }
  return ExitCode::success;
}

void declare_replay(Flags& flags, sim::ReplayOptions& replay) {
  flags.flag("--replay", replay.wanted,
             "Simulate the live grid's own history, at its measured speeds");
  flags.option("--replay-from", "FILE", replay.file, "The same, from an exported history");
  flags.quantity("--since", "TIME", replay.since,
                 "Replay only the jobs this long before the latest");
  flags.flag("--teach", replay.teach, "Give the live grid what the replay has learned");
  declare(flags, replay.grid);
}

}  // namespace

Action declare_sim(Flags& flags) {
  auto options = std::make_shared<sim::SimOptions>();
  options->parallel = std::max(1U, std::thread::hardware_concurrency());
  flags.option("config", "CONFIG", options->config, "The grid and its workloads");
  flags.option("--policy", "P,...", options->policies,
               "Policies to compare, each PLACEMENT[/SHARING]");
  flags.integer<std::uint64_t>("--seed", options->seed, 0, 1ULL << 53U, "The first seed (1)");
  flags.integer<std::uint64_t>("--seeds", options->seeds, 1, 100'000, "How many seeds to run (1)");
  flags.option("--set", "KEY=VALUE", options->overrides, "Override a key of the config");
  flags.option("--sweep", "KEY=A,B,...", options->sweeps,
               "Try each value of a key; several sweeps are crossed");
  flags.option("--out", "DIR", options->out,
               "Write report.html and every job there; runs that it has are not made again");
  flags.integer("--parallel", options->parallel, 1U, 1024U, "Runs at a time (one a core)");
  flags.flag("--on-grid", options->on_grid, "Make the runs on your live grid, as a job array");
  flags.integer<std::uint64_t>("--only", options->only, 1, 1'000'000,
                               "Make only this run, as a task of an array does");
  flags.option("--save-learned", "DIR", options->save_learned,
               "Write what each agent learned to DIR/NAME.json");
  flags.option("--save-history", "FILE", options->save_history,
               "Write the jobs as `gridq history export` does");
  flags.flag("--json", options->json, "Print every run as JSON");
  auto replay_options = std::make_shared<sim::ReplayOptions>();
  declare_replay(flags, *replay_options);
  return [options, replay_options] {
    const sim::Replay replay{*replay_options, *options};
    const ExitCode code = simulate(*options);
    replay.hand_back(options->save_learned);
    return code;
  };
}

}  // namespace gridq::cli
