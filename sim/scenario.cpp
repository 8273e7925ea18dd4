#include "sim/scenario.hpp"

#include <cmath>

#include "sim/platform/survey.hpp"
#include "sim/workload/trace_file.hpp"

namespace gridq::sim {
namespace {

Time end_of_arrivals(const GridConfig& config, const std::map<std::size_t, const Trace*>& traces) {
  if (config.duration) {
    return Time{} + *config.duration;
  }
  Time end;
  for (std::size_t i = 0; i < config.workloads.size(); ++i) {
    const WorkloadConfig& workload = config.workloads[i];
    if (const auto trace = traces.find(i); trace != traces.end()) {
      const auto& records = trace->second->records;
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

}  // namespace

std::string policy_name(const GridConfig& config) {
  return config.policy.placement + '/' + config.policy.sharing;
}

Inputs::Surveyed& Inputs::platform(const std::filesystem::path& path) {
  if (!platforms_.contains(path)) {
    Surveyed surveyed{read_platform(path)};
    surveyed.hosts = list_hosts(surveyed.file);
    platforms_.emplace(path, std::move(surveyed));
  }
  return platforms_.at(path);
}

HostLister Inputs::host_lister() {
  return [this](const std::filesystem::path& path) { return platform(path).hosts; };
}

const PlatformFile& Inputs::checked_platform(const GridConfig& config) {
  std::vector<std::array<std::string, 2>> joined;
  joined.reserve(config.links.size());
  for (const LinkConfig& link : config.links) {
    joined.push_back({config.agents[link.ends[0]].host, config.agents[link.ends[1]].host});
  }
  Surveyed& surveyed = platform(config.platform);
  if (joined != surveyed.joined) {
    check_routes(surveyed.file, config);
    surveyed.joined = std::move(joined);
  }
  return surveyed.file;
}

const Trace& Inputs::trace(const std::filesystem::path& path, const Classes& classes) {
  std::vector<std::string> names(classes.size());
  std::ranges::transform(classes, names.begin(), &JobClass::name);
  auto& readings = traces_[path];
  if (!readings.contains(names)) {
    readings.emplace(names, read_trace(path, classes));
  }
  return readings.at(names);
}

Scenario Inputs::prepare(GridConfig config) {
  config.require_speeds();
  Scenario scenario;
  if (!config.platform.empty()) {
    scenario.platform = &checked_platform(config);
  }
  for (std::size_t i = 0; i < config.workloads.size(); ++i) {
    if (const auto* jobs = std::get_if<TraceJobs>(&config.workloads[i].jobs)) {
      scenario.traces[i] = &trace(jobs->file, config.classes);
      require_trace_speed(config.workloads[i], *scenario.traces[i]);
    }
  }
  scenario.end = end_of_arrivals(config, scenario.traces);
  scenario.config = std::move(config);
  return scenario;
}

std::vector<std::string> Inputs::notes() const {
  std::vector<std::string> notes;
  const auto add = [&](const std::filesystem::path& path, const std::vector<std::string>& own) {
    for (const std::string& note : own) {
      notes.push_back(path.string() + ": " + note);
    }
  };
  for (const auto& [path, surveyed] : platforms_) {
    add(path, surveyed.file.notes);
  }
  for (const auto& [path, readings] : traces_) {
    add(path, readings.begin()->second.notes);
  }
  return notes;
}

std::map<std::string, std::uint64_t> Inputs::skipped() const {
  std::map<std::string, std::uint64_t> skipped;
  for (const auto& [path, readings] : traces_) {
    for (const auto& [reason, count] : readings.begin()->second.skipped) {
      skipped[reason] += count;
    }
  }
  return skipped;
}

}  // namespace gridq::sim
