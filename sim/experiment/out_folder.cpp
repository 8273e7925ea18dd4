#include "sim/experiment/out_folder.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <cctype>
#include <set>

#include "base/files.hpp"
#include "base/table_reader.hpp"
#include "base/version.hpp"
#include "sim/digest.hpp"
#include "sim/experiment/report_page.hpp"

namespace gridq::sim {
namespace {

constexpr Bytes largest_result{2'000'000'000};

/// Like "smart-smart_100MIPS".
std::string stem_of(const Variant& variant) {
  constexpr std::size_t longest_stem = 100;
  std::string stem = variant.policy();
  for (const Setting& setting : variant.point) {
    stem += '_' + setting.value;
  }
  const auto is_odd = [](unsigned char letter) {
    return std::isalnum(letter) == 0 && letter != '_' && letter != '.';
  };
  std::ranges::replace_if(stem, is_odd, '-');
  return stem.substr(0, longest_stem);
}

std::string fingerprint_of(const Variant& variant, const std::string& program) {
  const Scenario& scenario = variant.scenario;
  std::string inputs = program + variant.resolved;
  inputs += scenario.platform != nullptr ? scenario.platform->digest : "";
  for (const auto& [workload, trace] : scenario.traces) {
    inputs += trace->digest;
  }
  for (const auto& [agent, state] : scenario.learned) {
    inputs += agent + state;
  }
  for (const std::filesystem::path& library : variant.loaded.libraries) {
    inputs += digest_of(read_file(library, largest_result));
  }
  return digest_of(inputs);
}

}  // namespace

OutFolder::OutFolder(std::filesystem::path path, const Experiment& experiment)
    : path_(std::move(path)), experiment_(experiment) {
  if (std::error_code absent; equivalent(path_ / "config.toml", experiment.file(), absent)) {
    throw InputError(Origin{"--out"}, "it would overwrite the config; name another folder");
  }
  make_folder(path_ / "runs");
  // Not its version: whoever works on a policy changes the program and leaves that alone.
  const std::string program = digest_of(read_file("/proc/self/exe", largest_result));
  std::set<std::string> taken;
  for (const Variant& variant : experiment.variants()) {
    std::string stem = stem_of(variant);
    while (!taken.insert(stem).second) {
      stem += fmt::format("_{}", stems_.size() + 1);
    }
    stems_.push_back(std::move(stem));
    fingerprints_.push_back(fingerprint_of(variant, program));
  }
}

std::string OutFolder::name_of(std::size_t run) const {
  return fmt::format("runs/{}_seed-{}", stems_[run / experiment_.seeds()],
                     experiment_.seed_of(run));
}

Timeline OutFolder::timeline_of(std::size_t run) const {
  return Timeline::from_json(read_file(path_ / name_of(run) / "timeline.json", largest_result));
}

std::optional<RunResult> OutFolder::finished(std::size_t run) const {
  const std::filesystem::path folder = path_ / name_of(run);
  try {
    const auto record =
        nlohmann::ordered_json::parse(read_file(folder / "run.json", largest_result));
    if (record.at("fingerprint") == fingerprints_[run / experiment_.seeds()] &&
        record.at("jobs_csv_bytes") == file_size(folder / "jobs.csv")) {
      timeline_of(run);
      return run_result_from(record.at("run"));
    }
  } catch (const std::exception&) {
    return std::nullopt;  // Whatever is missing or damaged, the run is made again.
  }
  return std::nullopt;
}

std::filesystem::path OutFolder::begin(std::size_t run) const {
  const std::filesystem::path folder = path_ / name_of(run);
  make_folder(folder);
  std::filesystem::remove(folder / "run.json");
  write_file(folder / "config.toml", experiment_.variant_of(run).resolved);
  return folder / "jobs.csv";
}

void OutFolder::finish(std::size_t run, const RunResult& result, const Timeline& timeline) const {
  const std::filesystem::path folder = path_ / name_of(run);
  write_file(folder / "timeline.json", timeline.json());
  const nlohmann::ordered_json record{{"version", gridq::version()},
                                      {"fingerprint", fingerprints_[run / experiment_.seeds()]},
                                      {"jobs_csv_bytes", file_size(folder / "jobs.csv")},
                                      {"run", to_json(result)}};
  write_file(folder / "run.json", record.dump(2) + '\n');
}

std::string OutFolder::runs_csv(const Findings& findings) const {
  std::string text;
  for (const Setting& setting : experiment_.variants().front().point) {
    text += csv_cell(setting.key) + ',';
  }
  text +=
      "policy,seed,jobs,completed,failed,expired,rejected,missed,miss_rate,mean_response,folder\n";
  for (std::size_t run = 0; run < findings.runs.size(); ++run) {
    for (const Setting& setting : experiment_.variant_of(run).point) {
      text += csv_cell(setting.value) + ',';
    }
    const RunResult& one = findings.runs[run];
    text += fmt::format("{},{},{},{},{},{},{},{},{},{},{}\n", one.policy, one.seed, one.jobs(),
                        one.completed, one.failed, one.expired, one.rejected, one.missed,
                        one.miss_rate(), one.mean_response.value(), name_of(run));
  }
  return text;
}

std::filesystem::path OutFolder::summarise(const Findings& findings) const {
  write_file(path_ / "config.toml", experiment_.resolved());
  write_file(path_ / "summary.json", findings.json());
  write_file(path_ / "runs.csv", runs_csv(findings));
  write_file(path_ / "report.html",
             report_page(findings, [this](std::size_t run) { return timeline_of(run); }));
  return path_ / "report.html";
}

}  // namespace gridq::sim
