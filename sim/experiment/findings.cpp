#include "sim/experiment/findings.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "base/strings.hpp"
#include "base/version.hpp"

namespace gridq::sim {
namespace {

using Json = nlohmann::ordered_json;

Json point_json(const Point& point) {
  Json settings = Json::object();
  for (const auto& [key, value] : point) {
    settings[valid_utf8(key)] = valid_utf8(value);
  }
  return settings;
}

/// Which variant it is, and then `figure` of each measure.
Json row_json(const Variant& variant, const std::function<Estimate(const Measure&)>& figure) {
  Json row{{"policy", variant.policy()}, {"sweep", point_json(variant.point)}};
  for (const auto& [name, measure] :
       {std::pair<const char*, Measure>{"miss_rate", &RunResult::miss_rate},
        {"mean_response", mean_response}}) {
    const auto [mean, ci95] = figure(measure);
    row[name] = {{"mean", mean}, {"ci95", ci95 ? Json(*ci95) : Json()}};
  }
  return row;
}

Json summary_json(const Findings& findings) {
  const std::vector<Variant>& variants = findings.experiment.variants();
  Json rows = Json::array();
  for (std::size_t i = 0; i < variants.size(); ++i) {
    Json row = row_json(variants[i], [&](const Measure& of) { return findings.estimate(i, of); });
    if (const std::size_t baseline = findings.experiment.baseline_of(i); baseline != i) {
      row["difference"] = row_json(variants[baseline],
                                   [&](const Measure& of) { return findings.difference(i, of); });
    }
    rows.push_back(std::move(row));
  }
  return rows;
}

}  // namespace

double percent_missed(const RunResult& run) { return 100 * run.miss_rate(); }

double mean_response(const RunResult& run) { return run.mean_response.value(); }

ClassResult class_of(const RunResult& run, const std::string& name) {
  const auto found = std::ranges::find(run.classes, name, &ClassResult::name);
  return found == run.classes.end() ? ClassResult{name} : *found;
}

Estimate Findings::estimate(std::size_t variant, const Measure& measure) const {
  std::vector<double> samples(experiment.seeds());
  std::ranges::transform(std::span{runs}.subspan(variant * samples.size(), samples.size()),
                         samples.begin(), measure);
  return estimate_from(samples);
}

Estimate Findings::difference(std::size_t variant, const Measure& measure) const {
  const std::size_t seeds = experiment.seeds();
  std::vector<double> samples(seeds);
  for (std::size_t seed = 0; seed < seeds; ++seed) {
    samples[seed] = measure(runs[variant * seeds + seed]) -
                    measure(runs[experiment.baseline_of(variant) * seeds + seed]);
  }
  return estimate_from(samples);
}

std::vector<std::string> Findings::class_names() const {
  std::vector<std::string> names;
  for (const RunResult& run : runs) {
    for (const ClassResult& job_class : run.classes) {
      if (std::ranges::count(names, job_class.name) == 0) {
        names.push_back(job_class.name);
      }
    }
  }
  return names;
}

std::string Findings::json() const {
  Json all{{"runs", Json::array()}};
  for (std::size_t run = 0; run < runs.size(); ++run) {
    all["runs"].push_back(to_json(runs[run]));
    if (const Point& point = experiment.variant_of(run).point; !point.empty()) {
      all["runs"].back()["sweep"] = point_json(point);
    }
  }
  all["summary"] = summary_json(*this);
  std::uint64_t skipped = 0;
  for (const auto& [reason, count] : experiment.skipped()) {
    skipped += count;
  }
  all["skipped_records"] = skipped;
  all["skipped_by_reason"] = experiment.skipped();
  all["version"] = gridq::version();
  all["seeds"] = Json::array();
  for (std::size_t run = 0; run < experiment.seeds(); ++run) {
    all["seeds"].push_back(experiment.seed_of(run));
  }
  return all.dump(2) + '\n';
}

}  // namespace gridq::sim
