#include "planner/formats/packing/draft.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/strings.hpp"

namespace gridq::packing {
namespace {

constexpr std::size_t most_nodes = 1'000'000;
/// Replicas, applications and given nodes, times dimensions. Memory grows with it.
constexpr std::size_t most_cells = 200'000'000;

std::optional<std::uint32_t> small_number(std::string_view name) {
  constexpr std::size_t most_digits = 7;
  if (name.size() > most_digits || name.starts_with('0')) {
    return std::nullopt;
  }
  return parse_number<std::uint32_t>(name);
}

std::string place_of(const Origin& origin) {
  return origin.line == 0 ? origin.source : fmt::format("{}:{}", origin.source, origin.line);
}

std::vector<const Profile*> node_profiles(const Draft& draft) {
  std::vector<const Profile*> profiles;
  if (draft.new_node) {
    profiles.push_back(&*draft.new_node);
  }
  for (const Profile& profile : draft.capacities) {
    profiles.push_back(&profile);
  }
  return profiles;
}

/// Settles a resource's unit and time steps, which all that name it must agree on.
class Agreement {
 public:
  explicit Agreement(const std::string& name) : resource_{.name = name} {}

  const Resource& resource() const { return resource_; }

  const Series* hear(const Profile& profile) {
    const auto found = profile.amounts.find(resource_.name);
    if (found == profile.amounts.end()) {
      return nullptr;
    }
    const Series& series = found->second;
    if (resource_.unit == Unit::any) {
      resource_.unit = series.unit;
      unit_origin_ = profile.origin;
    } else if (series.unit != Unit::any && series.unit != resource_.unit) {
      throw InputError(
          profile.origin,
          fmt::format(
              "{} is given as {} here but as {} at {}; write a unit in both places or in neither",
              quote(resource_.name), unit_name(series.unit), unit_name(resource_.unit),
              place_of(unit_origin_)));
    }
    if (resource_.steps == 1) {
      resource_.steps = series.values.size();
      steps_origin_ = profile.origin;
    } else if (series.values.size() != 1 && series.values.size() != resource_.steps) {
      throw InputError(
          profile.origin,
          fmt::format("{} has {} time steps here but {} at {}; give all lists one length",
                      quote(resource_.name), series.values.size(), resource_.steps,
                      place_of(steps_origin_)));
    }
    return &series;
  }

 private:
  Resource resource_;
  Origin unit_origin_;
  Origin steps_origin_;
};

InputError no_capacity(const Draft& draft, const std::string& name) {
  std::vector<std::string> known{"replicas", "max_per_node", "limits"};
  for (const auto& [key, series] : node_profiles(draft).front()->amounts) {
    known.push_back(key);
  }
  const auto asker = std::ranges::find_if(
      draft.demands, [&](const Profile& demand) { return demand.amounts.contains(name); });
  return {asker == draft.demands.end() ? draft.demands.front().origin : asker->origin,
          fmt::format("no node has a capacity for {}; give one, or {}", quote(name),
                      suggest(name, known))};
}

Resource settle(const Draft& draft, const std::string& name) {
  Agreement agreement{name};
  for (const Profile& demand : draft.demands) {
    agreement.hear(demand);
  }
  std::optional<double> largest;
  for (const Profile* profile : node_profiles(draft)) {
    if (const Series* series = agreement.hear(*profile)) {
      largest = std::max(largest.value_or(0), std::ranges::max(series->values));
    }
  }
  if (!largest) {
    throw no_capacity(draft, name);
  }
  // A power of ten keeps decimals exact. Fourteen digits stay clear of a double's own error.
  constexpr double fourteen_digits = 1e14;
  constexpr double finest = 1e100;
  Resource resource = agreement.resource();
  while (*largest > 0 && *largest * resource.scale * 10 <= fourteen_digits &&
         resource.scale < finest) {
    resource.scale *= 10;
  }
  return resource;
}

Amounts amounts_of(const Profile& profile, const std::vector<Resource>& resources) {
  // Above every capacity, and far below an overflow.
  constexpr auto too_much = 2 * static_cast<double>(largest_amount);
  Amounts amounts;
  for (const Resource& resource : resources) {
    const auto found = profile.amounts.find(resource.name);
    for (std::size_t step = 0; step < resource.steps; ++step) {
      const double value = found == profile.amounts.end()
                               ? 0
                               : found->second.values[step % found->second.values.size()];
      amounts.push_back(value > 0 ? std::llround(std::clamp(value * resource.scale, 1.0, too_much))
                                  : 0);
    }
  }
  return amounts;
}

void keep_peaks(std::vector<Profile>& demands) {
  for (Profile& demand : demands) {
    for (auto& [key, series] : demand.amounts) {
      series.values = {std::ranges::max(series.values)};
    }
  }
}

void check_size(const Problem& problem, std::size_t dimensions, const Origin& file) {
  const std::size_t replicas = replicas_in(problem);
  if (replicas > most_replicas) {
    throw InputError(
        file, fmt::format("its {} replicas are above the limit of {}", replicas, most_replicas));
  }
  if ((replicas + problem.apps.size() + problem.nodes.size()) * dimensions > most_cells) {
    throw InputError(file, fmt::format("replicas times resources and time steps is above the limit "
                                       "of {}; use fewer steps, or --peak",
                                       most_cells));
  }
}

std::string why_misfit(const Study& study, const Amounts& largest, AppIndex app) {
  const Amounts& demand = study.problem.apps[app].demand;
  for (const Resource& resource : study.resources) {
    for (std::size_t step = resource.first; step < resource.first + resource.steps; ++step) {
      if (demand[step] > largest[step]) {
        return fmt::format(
            "it needs more {} than the {} of the largest", printable(resource.name),
            amount_text(static_cast<double>(largest[step]) / resource.scale, resource.unit));
      }
    }
  }
  return most_per_node(study.problem, app, largest) == 0
             ? "it allows none of its own replicas on a node"
             : "none has enough of all resources at once";
}

void refuse_misfits(const Study& study, const std::vector<Profile>& demands) {
  const Amounts largest = largest_capacity(study.problem);
  std::vector<std::string> lines;
  for (const AppIndex app : misfits(study.problem)) {
    lines.push_back(fmt::format("{}: {} fits no node: {}", place_of(demands[app].origin),
                                quote(study.problem.apps[app].name),
                                why_misfit(study, largest, app)));
  }
  if (!lines.empty()) {
    throw InputError(fmt::format("{}", fmt::join(lines, "\n")));
  }
}

}  // namespace

void Names::add(const std::string& name, const Origin& origin) {
  if (name.empty()) {
    throw InputError(origin, fmt::format("the {} has no name", kind_));
  }
  const auto index = static_cast<std::uint32_t>(names_.size());
  if (!indexes_.emplace(name, index).second) {
    throw InputError(origin, fmt::format("the {} {} is listed twice; give each its own name", kind_,
                                         quote(name)));
  }
  names_.push_back(name);
  if (const auto number = small_number(name)) {
    by_number_.resize(std::max<std::size_t>(by_number_.size(), *number + 1));
    by_number_[*number] = index + 1;
  }
}

std::optional<std::uint32_t> Names::find(std::string_view name) const {
  if (const auto number = small_number(name);
      number && *number < by_number_.size() && by_number_[*number] > 0) {
    return by_number_[*number] - 1;
  }
  const auto found = indexes_.find(std::string{name});
  return found == indexes_.end() ? std::nullopt : std::optional{found->second};
}

std::uint32_t Names::at(std::string_view name) const {
  if (const auto index = find(name)) {
    return *index;
  }
  constexpr std::size_t most_compared = 100;
  throw InputError(fmt::format("there is no {} {}; {}", kind_, quote(name),
                               printable(suggest(name.substr(0, most_compared), names_))));
}

AppIndex Draft::add_app(const std::string& name, Count replicas, Profile demand) {
  app_names.add(name, demand.origin);
  problem.apps.push_back({.name = name, .replicas = replicas});
  demands.push_back(std::move(demand));
  return static_cast<AppIndex>(demands.size() - 1);
}

void Draft::add_nodes(const std::string& name, std::optional<Count> count,
                      const Profile& capacity) {
  if (capacities.size() + count.value_or(1) > most_nodes) {
    throw InputError(capacity.origin,
                     fmt::format("there are more than the limit of {} nodes", most_nodes));
  }
  for (Count member = 1; member <= count.value_or(1); ++member) {
    problem.nodes.push_back(
        {.name = count && !name.empty() ? fmt::format("{}-{}", name, member) : name});
    node_names.add(problem.nodes.back().name, capacity.origin);
    capacities.push_back(capacity);
  }
}

Study assemble(Draft draft, bool peaks) {
  if (peaks) {
    keep_peaks(draft.demands);
  }
  Study study{.problem = std::move(draft.problem)};
  std::size_t dimensions = 0;
  for (const std::string& name : draft.resources) {
    study.resources.push_back(settle(draft, name));
    study.resources.back().first = dimensions;
    dimensions += study.resources.back().steps;
  }
  Problem& problem = study.problem;
  check_size(problem, dimensions, Origin{draft.demands.front().origin.source});
  for (std::size_t app = 0; app < problem.apps.size(); ++app) {
    problem.apps[app].demand = amounts_of(draft.demands[app], study.resources);
  }
  for (std::size_t node = 0; node < problem.nodes.size(); ++node) {
    problem.nodes[node].capacity = amounts_of(draft.capacities[node], study.resources);
  }
  if (draft.new_node) {
    problem.new_node = amounts_of(*draft.new_node, study.resources);
  }
  refuse_misfits(study, draft.demands);
  return study;
}

}  // namespace gridq::packing
