#include "cli/sim/sim_verb.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <thread>

#include "agents/text/strings.hpp"
#include "cli/common/files.hpp"
#include "cli/common/progress_bar.hpp"
#include "cli/sim/comparison.hpp"
#include "cli/sim/learned_files.hpp"

namespace gridq::cli {
namespace {

struct Options {
  std::string config;
  std::vector<std::string> policies;
  std::vector<std::string> overrides;
  std::uint64_t seed = 1;
  std::uint64_t seeds = 1;
  unsigned parallel = std::max(1U, std::thread::hardware_concurrency());
  std::string out;
  std::string save_learned;
  bool json = false;
};

void require_known(std::string_view kind, std::string_view name,
                   const std::vector<std::string>& names) {
  if (std::ranges::find(names, name) == names.end()) {
    throw InputError(Origin{"--policy"}, fmt::format(R"(unknown {} "{}"; {})", kind,
                                                     printable(name), suggest(name, names)));
  }
}

/// A name that is both a placement and a sharing stands for both; any other alone gets `static`.
std::vector<std::string> overrides_for(std::string_view policy, const PolicyNames& names) {
  const std::size_t slash = policy.find('/');
  const std::string_view placement = policy.substr(0, slash);
  const bool is_both = std::ranges::find(names.sharings, placement) != names.sharings.end();
  const std::string_view implied = is_both ? placement : "static";
  const std::string_view sharing =
      slash == std::string_view::npos ? implied : policy.substr(slash + 1);
  require_known("placement", placement, names.placements);
  require_known("sharing", sharing, names.sharings);
  return {fmt::format("policy.placement={}", placement), fmt::format("policy.sharing={}", sharing)};
}

std::vector<GridConfig> read_configs(const Options& options, const PolicyNames& names) {
  const std::string text = read_file(options.config, largest_config);
  std::vector<GridConfig> configs;
  for (const std::string& list : options.policies) {
    for (const std::string_view policy : split(list, ',')) {
      std::vector<std::string> overrides = options.overrides;
      std::ranges::copy(overrides_for(trim(policy), names), std::back_inserter(overrides));
      configs.push_back(parse_config(text, options.config, overrides, names));
    }
  }
  if (configs.empty()) {
    configs.push_back(parse_config(text, options.config, options.overrides, names));
  }
  return configs;
}

std::string as_json(const sim::Findings& findings) {
  nlohmann::ordered_json runs = nlohmann::ordered_json::array();
  for (const sim::RunResult& run : findings.runs) {
    runs.push_back(to_json(run));
  }
  std::uint64_t skipped = 0;
  for (const auto& [reason, count] : findings.skipped) {
    skipped += count;
  }
  const nlohmann::ordered_json all{{"runs", std::move(runs)},
                                   {"skipped_records", skipped},
                                   {"skipped_by_reason", findings.skipped}};
  return all.dump(2) + '\n';
}

void make_folder(const std::string& folder) {
  std::error_code error;
  if (!folder.empty() && !std::filesystem::create_directories(folder, error) && error) {
    throw InputError(Origin{folder}, "cannot make the folder: " + error.message());
  }
}

ExitCode simulate(const Options& options) {
  const Policies policies;
  sim::Experiment experiment{.configs = read_configs(options, policies.names()),
                             .first_seed = options.seed,
                             .seeds = options.seeds,
                             .parallel = options.parallel,
                             .keep_learned = !options.save_learned.empty()};
  if (experiment.keep_learned && experiment.configs.size() * options.seeds > 1) {
    throw InputError(Origin{"--save-learned"}, "it saves one run; give one policy and one seed");
  }
  make_folder(options.out);
  make_folder(options.save_learned);
  experiment.learned = read_learned(experiment.configs.front());
  ProgressBar bar;
  const std::string caption = fmt::format("of {} runs", experiment.configs.size() * options.seeds);
  const sim::Findings findings =
      run_experiment(experiment, policies, [&](double share) { bar.show(share, caption); });
  bar.erase();

  write_learned(findings.learned, options.save_learned);
  if (!options.out.empty()) {
    write_file(std::filesystem::path{options.out} / "summary.json", as_json(findings));
  }
  fmt::print("{}", options.json ? as_json(findings) : comparison(findings, options.seeds));
  return ExitCode::success;
}

}  // namespace

Action declare_sim(Flags& flags) {
  auto options = std::make_shared<Options>();
  flags.option("config", "CONFIG", options->config, "The grid and its workloads");
  flags.require("config");
  flags.option("--policy", "P,...", options->policies,
               "Policies to compare, each PLACEMENT[/SHARING]");
  flags.integer<std::uint64_t>("--seed", options->seed, 0, 1ULL << 53U, "The first seed (1)");
  flags.integer<std::uint64_t>("--seeds", options->seeds, 1, 100'000, "How many seeds to run (1)");
  flags.option("--set", "KEY=VALUE", options->overrides, "Override a key of the config");
  flags.integer("--parallel", options->parallel, 1U, 1024U, "Runs at a time (one a core)");
  flags.option("--out", "DIR", options->out, "Also write the results to DIR/summary.json");
  flags.option("--save-learned", "DIR", options->save_learned,
               "Write what each agent learned to DIR/NAME.json");
  flags.flag("--json", options->json, "Print every run as JSON");
  return [options] { return simulate(*options); };
}

}  // namespace gridq::cli
