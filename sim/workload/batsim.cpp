#include "sim/workload/batsim.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <cmath>
#include <ranges>

#include "base/strings.hpp"

namespace gridq::sim {
namespace {

nlohmann::json parse_workload(std::string_view text, const std::string& source) {
  try {
    return nlohmann::json::parse(text, nullptr, true, true);
  } catch (const nlohmann::json::parse_error& error) {
    const auto line = std::ranges::count(text.substr(0, error.byte), '\n') + 1;
    const std::string_view what = error.what();
    throw InputError({source, static_cast<std::size_t>(line)},
                     "this is not valid JSON" + printable(what.substr(what.find(": "), 200)));
  } catch (const nlohmann::json::out_of_range&) {
    throw InputError(Origin{source}, "a number in it is too large");
  }
}

/// Ids and names may be written as numbers.
std::optional<std::string> word_at(const nlohmann::json& object, const char* key) {
  const auto found = object.find(key);
  if (found == object.end() || !(found->is_string() || found->is_number())) {
    return std::nullopt;
  }
  return found->is_string() ? found->get<std::string>() : found->dump();
}

double number_at(const nlohmann::json& object, const char* key, double least) {
  const auto found = object.find(key);
  if (found == object.end() || !found->is_number() || *found < least || *found >= 1e12) {
    throw InputError(fmt::format(R"("{}" must be a number from {} to 1e12)", key, least));
  }
  return found->get<double>();
}

void add_job(const nlohmann::json& job, const nlohmann::json& profiles, Trace& trace) {
  const std::string name = word_at(job, "profile").value_or("");
  const auto profile = profiles.find(name);
  if (profile == profiles.end()) {
    throw InputError(fmt::format(R"(its profile "{}" is not among "profiles")", printable(name)));
  }
  const std::string type = word_at(*profile, "type").value_or("");
  if (type != "delay" && type != "DelayProfile") {
    ++trace.skipped[fmt::format(R"(the profile type "{}")", printable(type))];
    return;
  }
  const double cpus = std::min(std::ceil(number_at(job, "res", 1)), 1e9);
  Trace::Record record{.id = word_at(job, "id").value_or(""),
                       .name = name,
                       .submitted = Duration{number_at(job, "subtime", 0)},
                       .length = Duration{number_at(*profile, "delay", 0)},
                       .needs = {.cpus = static_cast<std::uint32_t>(cpus)}};
  if (job.contains("walltime") && number_at(job, "walltime", -1) > 0) {
    record.requested_time = Duration{job["walltime"].get<double>()};
  }
  trace.records.push_back(std::move(record));
}

}  // namespace

Trace parse_batsim(std::string_view text, const std::string& source) {
  const nlohmann::json workload = parse_workload(text, source);
  const auto jobs = workload.find("jobs");
  const auto profiles = workload.find("profiles");
  if (jobs == workload.end() || !jobs->is_array() || profiles == workload.end()) {
    throw InputError(Origin{source}, R"(a Batsim workload needs a list "jobs", and "profiles")");
  }
  Trace trace;
  std::size_t position = 0;
  for (const nlohmann::json& job : *jobs) {
    ++position;
    try {
      add_job(job, *profiles, trace);
    } catch (const InputError& error) {
      const std::string id = word_at(job, "id").value_or(fmt::format("number {}", position));
      throw InputError(Origin{source}, fmt::format("job {}: {}", printable(id), error.what()));
    }
  }
  if (trace.records.empty() && !trace.skipped.empty()) {
    throw InputError(Origin{source},
                     fmt::format("only delay profiles can be replayed, and every job has {}",
                                 fmt::join(std::views::keys(trace.skipped), " or ")));
  }
  trace.finish({}, source);
  return trace;
}

}  // namespace gridq::sim
