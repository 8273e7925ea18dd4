// What one run of one policy came to.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include <map>
#include <string>
#include <vector>

#include "messages/quantity.hpp"

namespace gridq::sim {

struct ClassResult {
  std::string name;
  std::uint64_t jobs = 0;
  std::uint64_t missed = 0;
  /// Over the completed jobs.
  Duration mean_response;
  Duration p99_response;
};

struct ResourceResult {
  std::string name;
  /// Those whose last attempt was there.
  std::uint64_t jobs = 0;
  double utilization = 0;
  Work work;
  /// How often a broker put it in quarantine, and one of their reasons.
  std::uint64_t set_aside = 0;
  std::string set_aside_reason;
  /// In the platform file, if there is one.
  std::string host;

  const std::string& label() const { return host.empty() ? name : host; }
};

struct UserResult {
  std::uint64_t jobs = 0;
  /// Over the completed jobs.
  Duration mean_response;
  Duration cpu_time;
};

struct PoolResult {
  /// Those that were asked for, and those that were taken away.
  std::uint64_t workers = 0;
  std::uint64_t lost = 0;
  /// That was billed, busy or not.
  Duration core_time;
  double cost = 0;
};

/// Of the forecasts at submission, for the jobs that had one and completed.
struct ForecastResult {
  std::uint64_t jobs = 0;
  /// The share whose end lay in the interval.
  double held = 0;
  /// As a share of the real time.
  double median_error = 0;
};

/// The text of what agents have learned, by their names.
using LearnedStates = std::map<std::string, std::string>;

struct RunResult {
  std::string policy;
  std::uint64_t seed = 0;
  std::uint64_t completed = 0;
  std::uint64_t failed = 0;
  std::uint64_t expired = 0;
  std::uint64_t rejected = 0;
  std::uint64_t missed = 0;
  /// Over the completed jobs of all classes.
  Duration mean_response;
  std::vector<ClassResult> classes;
  std::vector<ResourceResult> resources;
  double mean_slowdown = 0;
  std::map<std::string, UserResult> users;
  ForecastResult forecast;
  /// Of the pools' workers, and of the time that tasks have had on other resources.
  double cost = 0;
  std::map<std::string, PoolResult> pools;

  std::uint64_t jobs() const { return completed + failed + expired + rejected; }
  double miss_rate() const;
};

/// The form that `gridq sim --json` prints.
nlohmann::ordered_json to_json(const RunResult& result);
RunResult run_result_from(const nlohmann::ordered_json& json);

}  // namespace gridq::sim
