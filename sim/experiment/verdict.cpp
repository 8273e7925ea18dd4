#include "sim/experiment/verdict.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/units.hpp"
#include "base/words.hpp"

namespace gridq::sim {
namespace {

/// In points of missed deadlines.
constexpr double even_misses = 0.1;

struct Entrant {
  std::string name;
  /// By seed.
  std::vector<double> missed;
  std::vector<double> response;

  double mean_missed() const { return estimate_from(missed).mean; }
  Duration mean_response() const { return Duration{estimate_from(response).mean}; }
};

std::vector<Entrant> entrants_of(const Findings& findings) {
  const Experiment& experiment = findings.experiment;
  const std::vector<Variant>& variants = experiment.variants();
  const bool by_policy = experiment.policies() > 1 || variants.size() == 1;
  const std::size_t count = by_policy ? experiment.policies() : variants.size();
  const double weight = static_cast<double>(count) / static_cast<double>(variants.size());
  std::vector<Entrant> entrants;
  entrants.reserve(count);
  const std::vector<double> zeros(experiment.seeds());
  for (std::size_t i = 0; i < count; ++i) {
    entrants.push_back({by_policy ? variants[i].policy() : variants[i].point_text(), zeros, zeros});
  }
  for (std::size_t run = 0; run < findings.runs.size(); ++run) {
    Entrant& entrant = entrants[run / experiment.seeds() % count];
    entrant.missed[run % experiment.seeds()] += weight * percent_missed(findings.runs[run]);
    entrant.response[run % experiment.seeds()] += weight * mean_response(findings.runs[run]);
  }
  return entrants;
}

Entrant take_best(std::vector<Entrant>& entrants) {
  const double fewest =
      std::ranges::min_element(entrants, {}, &Entrant::mean_missed)->mean_missed();
  const auto best = std::ranges::min_element(entrants, {}, [&](const Entrant& one) {
    return one.mean_missed() < fewest + even_misses ? one.mean_response() : forever;
  });
  Entrant taken = std::move(*best);
  entrants.erase(best);
  return taken;
}

/// Whether the seeds leave it open which is lower.
bool could_be_chance(std::vector<double> one, const std::vector<double>& other) {
  std::ranges::transform(one, other, one.begin(), std::minus{});
  const Estimate difference = estimate_from(one);
  return difference.ci95 && std::abs(difference.mean) <= *difference.ci95;
}

}  // namespace

std::string verdict_on(const Findings& findings) {
  std::vector<Entrant> entrants = entrants_of(findings);
  const std::size_t points = findings.experiment.variants().size() / entrants.size();
  const Entrant best = take_best(entrants);
  const std::string response = gridq::to_text(best.mean_response());
  if (entrants.empty()) {
    return fmt::format("{} ran alone: {:.2f}% of jobs missed, and the mean response was {}.",
                       best.name, best.mean_missed(), response);
  }
  const Entrant next = take_best(entrants);
  const std::string rival = entrants.empty() ? next.name : "the next best, " + next.name;
  const double lead = next.mean_missed() - best.mean_missed();
  if (lead == 0 && best.mean_response() == next.mean_response()) {
    return fmt::format("{} and {} tied: {:.2f}% of jobs missed, and the mean response was {}.",
                       best.name, next.name, best.mean_missed(), response);
  }
  const bool by_misses = lead >= even_misses || best.mean_response() >= next.mean_response();
  const std::string margin =
      by_misses
          ? fmt::format("by {:.2f} points: {:.2f}% of its jobs missed, against {:.2f}% for {}",
                        lead, best.mean_missed(), next.mean_missed(), rival)
          : fmt::format(
                "by {:.1f}% in mean response, with about as many misses: {}, against {} for {}",
                100 * (1 - best.mean_response() / next.mean_response()), response,
                gridq::to_text(next.mean_response()), rival);
  const bool is_unsure = by_misses ? could_be_chance(best.missed, next.missed)
                                   : could_be_chance(best.response, next.response);
  return fmt::format("{}{} won {}{}.",
                     points > 1 ? fmt::format("Over {} points of the sweep, ", points) : "",
                     best.name, margin, is_unsure ? "; with these seeds that could be chance" : "");
}

}  // namespace gridq::sim
