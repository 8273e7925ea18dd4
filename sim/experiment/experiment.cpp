#include "sim/experiment/experiment.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "agents/config/section.hpp"
#include "base/files.hpp"
#include "base/strings.hpp"
#include "live/executors/table.hpp"
#include "sim/experiment/learned_files.hpp"

namespace gridq::sim {
namespace {

using Overrides = std::vector<std::string>;

constexpr std::size_t most_runs = 1'000'000;

void require_known(std::string_view kind, std::string_view name,
                   const std::vector<std::string>& names) {
  if (std::ranges::find(names, name) == names.end()) {
    throw InputError(Origin{"--policy"}, fmt::format(R"(unknown {} "{}"; {})", kind,
                                                     printable(name), suggest(name, names)));
  }
}

/// A name that is both a placement and a sharing stands for both; any other alone gets `static`.
Overrides overrides_for(std::string_view policy, const PolicyNames& names) {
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

/// Without the flag there is one, which overrides nothing.
std::vector<Overrides> policies_of(const SimOptions& options, const Point& point,
                                   const PolicyNames& names) {
  std::vector<Overrides> policies;
  for (const std::string& list : options.policies) {
    for (const std::string_view policy : split(list, ',')) {
      policies.push_back(overrides_for(trim(policy), names));
    }
  }
  for (const Setting& setting : point) {
    if (!policies.empty() &&
        (setting.key == "policy.placement" || setting.key == "policy.sharing")) {
      throw InputError(Origin{"--sweep " + setting.key}, "--policy sets it too; give one of them");
    }
  }
  policies.resize(std::max<std::size_t>(policies.size(), 1));
  return policies;
}

/// Overrides that make the config's paths absolute.
void add_whole_paths(const GridConfig& config, Overrides& overrides) {
  const auto add = [&](const std::string& key, const std::filesystem::path& path) {
    if (!path.empty()) {
      overrides.push_back(key + '=' + std::filesystem::weakly_canonical(absolute(path)).string());
    }
  };
  add("sim.platform", config.platform);
  add("policy.learned", config.policy.learned);
  for (std::size_t i = 0; i < config.workloads.size(); ++i) {
    if (const auto* const jobs = std::get_if<TraceJobs>(&config.workloads[i].jobs)) {
      add(fmt::format("workload.{}.trace", i + 1), jobs->file);
    }
  }
  for (const AgentConfig& agent : config.agents) {
    if (agent.policy.learned != config.policy.learned) {
      add(fmt::format("{}.{}.learned", to_text(agent.role), agent.group), agent.policy.learned);
    }
  }
}

std::string resolve(const std::string& text, const Variant& variant, Overrides overrides) {
  const GridConfig& config = variant.scenario.config;
  add_whole_paths(config, overrides);
  if (!variant.loaded.libraries.empty()) {
    // A list of texts in JSON is one in TOML too.
    overrides.push_back("policy.plugins=" + nlohmann::json(variant.loaded.libraries).dump());
  }
  return Section::parse(text, config.file.string(), overrides).to_toml();
}

}  // namespace

std::string Variant::point_text() const {
  std::string text;
  for (const Setting& setting : point) {
    text += (text.empty() ? "" : ", ") + setting.text();
  }
  return text;
}

std::string Variant::label() const {
  std::string text = policy();
  for (const Setting& setting : point) {
    text += ", " + setting.value;
  }
  return text;
}

Experiment::Experiment(const SimOptions& options)
    : first_seed_(options.seed), seeds_(options.seeds) {
  const std::vector<Point> points = points_of(options.sweeps);
  const std::string text = read_file(options.config, largest_config);
  const std::vector<Overrides> policies =
      policies_of(options, points.front(),
                  plugins::load(text, options.config, options.overrides).policies.names());
  policies_ = policies.size();
  if (points.size() * policies_ * seeds_ > most_runs) {
    throw InputError(fmt::format("an experiment can have {} runs; split this one", most_runs));
  }
  const auto add_variant = [&](const Point& point, const Overrides& policy) {
    Overrides overrides = options.overrides;
    std::ranges::transform(point, std::back_inserter(overrides), &Setting::text);
    overrides.insert(overrides.end(), policy.begin(), policy.end());
    plugins::Loaded loaded = plugins::load(text, options.config, overrides);
    Scenario scenario = inputs_.prepare(parse_config(
        text, options.config, overrides, loaded.policies.names(), inputs_.host_lister()));
    live::check_executors(scenario.config);
    const bool same_point = variants_.size() % policies_ > 0;
    scenario.learned =
        same_point ? variants_.back().scenario.learned : read_learned(scenario.config);
    variants_.push_back({std::move(scenario), std::move(loaded), point});
    variants_.back().resolved = resolve(text, variants_.back(), overrides);
  };
  for (const Point& point : points) {
    try {
      for (const Overrides& policy : policies) {
        add_variant(point, policy);
      }
    } catch (const InputError& error) {
      if (point.empty()) {
        throw;
      }
      throw InputError(Origin{"--sweep at " + printable(Variant{.point = point}.point_text())},
                       error.what());
    }
  }
  resolved_ = resolve(text, variants_.front(), options.overrides);
}

}  // namespace gridq::sim
