#include "sim/run_result.hpp"

#include <nlohmann/json.hpp>

#include "messages/watching.hpp"

namespace gridq::sim {

using Json = nlohmann::ordered_json;

double RunResult::miss_rate() const {
  return jobs() == 0 ? 0 : static_cast<double>(missed) / static_cast<double>(jobs());
}

Json to_json(const RunResult& result) {
  // Appended, because an ordered object would search all its keys for each of 10,000 resources.
  Json::object_t classes;
  for (const ClassResult& one : result.classes) {
    classes.push_back({one.name,
                       {{"jobs", one.jobs},
                        {"missed", one.missed},
                        {"mean_response", one.mean_response.value()},
                        {"p99_response", one.p99_response.value()}}});
  }
  Json::object_t resources;
  for (const ResourceResult& one : result.resources) {
    resources.push_back({one.name,
                         {{"jobs", one.jobs},
                          {"utilization", one.utilization},
                          {"work", one.work.value()},
                          {"set_aside", one.set_aside}}});
    if (!one.host.empty()) {
      resources.back().second["host"] = one.host;
    }
    if (one.set_aside > 0) {
      resources.back().second["set_aside_reason"] = one.set_aside_reason;
    }
  }
  Json::object_t users;
  for (const auto& [name, one] : result.users) {
    users.push_back({name,
                     {{"jobs", one.jobs},
                      {"mean_response", one.mean_response.value()},
                      {"cpu_time", one.cpu_time.value()}}});
  }
  Json json{{"policy", result.policy},
            {"seed", result.seed},
            {"jobs", result.jobs()},
            {"completed", result.completed},
            {"failed", result.failed},
            {"expired", result.expired},
            {"rejected", result.rejected},
            {"missed", result.missed},
            {"miss_rate", result.miss_rate()},
            {"mean_response", result.mean_response.value()},
            {"mean_slowdown", result.mean_slowdown},
            {"cost", result.cost},
            {"classes", std::move(classes)},
            {"resources", std::move(resources)},
            {"users", std::move(users)}};
  for (const auto& [name, one] : result.pools) {
    json["pools"][name] = {{"workers", one.workers},
                           {"lost", one.lost},
                           {"core_time", one.core_time.value()},
                           {"cost", one.cost}};
  }
  if (const auto& [jobs, held, median_error] = result.forecast; jobs > 0) {
    json["forecast"] = {{"jobs", jobs},
                        {"claimed", EndForecast::confidence},
                        {"held", held},
                        {"median_error", median_error}};
  }
  return json;
}

RunResult run_result_from(const Json& json) {
  RunResult result{.policy = json.at("policy"),
                   .seed = json.at("seed"),
                   .completed = json.at("completed"),
                   .failed = json.at("failed"),
                   .expired = json.at("expired"),
                   .rejected = json.at("rejected"),
                   .missed = json.at("missed"),
                   .mean_response = Duration{json.at("mean_response").get<double>()},
                   .mean_slowdown = json.at("mean_slowdown"),
                   .cost = json.value("cost", 0.0)};
  if (const auto pools = json.find("pools"); pools != json.end()) {
    for (const auto& [name, one] : pools->items()) {
      result.pools[name] = {one.at("workers"), one.at("lost"),
                            Duration{one.at("core_time").get<double>()}, one.at("cost")};
    }
  }
  if (const auto forecast = json.find("forecast"); forecast != json.end()) {
    result.forecast = {forecast->at("jobs"), forecast->at("held"), forecast->at("median_error")};
  }
  for (const auto& [name, one] : json.at("users").items()) {
    result.users[name] = {one.at("jobs"), Duration{one.at("mean_response").get<double>()},
                          Duration{one.at("cpu_time").get<double>()}};
  }
  for (const auto& [name, one] : json.at("classes").items()) {
    result.classes.push_back({name, one.at("jobs"), one.at("missed"),
                              Duration{one.at("mean_response").get<double>()},
                              Duration{one.at("p99_response").get<double>()}});
  }
  for (const auto& [name, one] : json.at("resources").items()) {
    result.resources.push_back({name, one.at("jobs"), one.at("utilization"),
                                Work{one.at("work").get<double>()}, one.at("set_aside"),
                                one.value("set_aside_reason", ""), one.value("host", "")});
  }
  return result;
}

}  // namespace gridq::sim
