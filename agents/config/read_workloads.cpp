#include <fmt/core.h>

#include <algorithm>

#include <cmath>
#include "agents/config/parts.hpp"
#include "messages/job.hpp"

namespace gridq::config {
namespace {

Burst read_burst(const Section& table) {
  table.allow({"every", "lasting", "factor"});
  table.require("every", R"("300s")");
  table.require("lasting", R"("60s")");
  table.require("factor", "3");
  const Burst burst{*table.positive<Duration>("every"), *table.quantity<Duration>("lasting"),
                    *table.number("factor", 0, 1e6)};
  if (burst.lasting > burst.every) {
    table.refuse("lasting", "is longer than `every`; shorten it");
  }
  return burst;
}

void refuse_keys(const Section& table, std::initializer_list<std::string_view> keys,
                 std::string_view problem) {
  for (const std::string_view key : keys) {
    if (table.has(key)) {
      table.refuse(key, problem);
    }
  }
}

SyntheticJobs read_synthetic(const Section& table) {
  refuse_keys(table, {"trace_speed", "arrival_scale", "deadline_factor"},
              "applies to a trace; add `trace` or remove it");
  table.require("rate", R"("0.4/s", or name a trace)");
  if (!table.has("work_per_byte")) {
    table.require("work", R"("150MI")");
  }
  return {.rate = *table.quantity<Frequency>("rate"),
          .work = read_spread<Work>(table, "work"),
          .work_per_byte = table.quantity<Work>("work_per_byte").value_or(Work{}),
          .burst = table.has("burst") ? read_burst(table.table("burst")) : Burst{}};
}

TraceJobs read_trace(const Section& table, const GridConfig& config) {
  refuse_keys(table, {"rate", "work", "work_per_byte", "burst"},
              "a trace has its own arrivals and work; remove this or `trace`");
  return {.file = config.file.parent_path() / *table.text("trace"),
          .speed = table.positive<Speed>("trace_speed"),
          .arrival_scale = table.number("arrival_scale", 0, 1e6).value_or(1),
          .deadline_factor = table.number("deadline_factor", 1e-6, 1e6)};
}

std::vector<std::string> read_tags(const Section& table) {
  if (!table.has("require") || table.is_list("require")) {
    return table.texts("require");
  }
  return {*table.text("require")};
}

std::map<std::string, double> read_speedup(const Section& table, const GridConfig& config) {
  std::map<std::string, double> speedup;
  for (const std::string& tag : table.keys()) {
    if (std::ranges::none_of(config.agents, [&](const AgentConfig& agent) {
          return std::ranges::count(agent.tags, tag) > 0;
        })) {
      table.refuse(tag, "no resource has this tag; add it to the `tags` of one");
    }
    speedup[tag] = *table.number(tag, 1e-6, 1e6);
  }
  return speedup;
}

JobTerms read_terms(const Section& table, const GridConfig& config) {
  const std::optional<std::string> class_name = table.text("class");
  const ClassId job_class =
      class_name
          ? table.blaming("class", [&] { return config.classes.named(*class_name); })
          : config.classes.for_unnamed(table.has("deadline") || table.has("deadline_factor"));
  const JobClass& defaults = config.classes[job_class];
  JobTerms terms{.name = table.text("name").value_or(defaults.name),
                 .job_class = job_class,
                 .deadline = table.positive<Duration>("deadline").value_or(defaults.deadline),
                 .expire = table.positive<Duration>("expire").value_or(defaults.expire),

                 .user = table.text("user").value_or(""),
                 .time_limit = table.positive<Duration>("time_limit").value_or(forever),
                 .no_pause = table.boolean("no_pause").value_or(false)};
  terms.requirements.tags = read_tags(table);
  const double priority = table.number("priority", -most_priority, most_priority).value_or(0);
  if (priority != std::trunc(priority)) {
    table.refuse("priority", "must be a whole number, like 10 or -1");
  }
  terms.priority = static_cast<std::int32_t>(priority);
  terms.max_running = table.count("max_running", 1, most_tasks).value_or(0);
  terms.not_before = table.quantity<Duration>("not_before").value_or(Duration{});
  terms.restartable = table.boolean("restartable").value_or(false);
  terms.has_checkpoints = table.boolean("checkpoint").value_or(false);
  terms.budget = table.number("budget", 0, most_money).value_or(no_budget);
  return terms;
}

WorkloadConfig read_workload(const Section& table, const GridConfig& config) {
  table.allow({"name",          "broker",          "class",      "from",         "until",
               "deadline",      "expire",          "rate",       "work",         "input",
               "output",        "work_per_byte",   "burst",      "trace",        "trace_speed",
               "arrival_scale", "deadline_factor", "user",       "tasks",        "require",
               "time_limit",    "no_pause",        "speedup",    "priority",     "max_running",
               "not_before",    "restartable",     "checkpoint", "shared_input", "budget"});
  // Not one initialiser: if that throws, GCC 12 destroys a nested default twice.
  WorkloadConfig workload;
  workload.origin = table.origin();
  workload.brokers = read_brokers(table, config);
  workload.from = table.quantity<Duration>("from").value_or(Duration{});
  workload.until = table.quantity<Duration>("until").value_or(forever);
  workload.input = read_spread<Bytes>(table, "input");
  workload.output = read_spread<Bytes>(table, "output");
  workload.shared_input = table.quantity<Bytes>("shared_input").value_or(Bytes{});
  workload.tasks = table.count("tasks", 1, most_tasks).value_or(0);
  workload.speedup = read_speedup(table.table("speedup"), config);
  workload.terms = read_terms(table, config);
  if (workload.until <= workload.from) {
    table.refuse("until", "must be later than `from`");
  }
  if (table.has("trace")) {
    workload.jobs = read_trace(table, config);
  } else {
    workload.jobs = read_synthetic(table);
  }
  return workload;
}

}  // namespace

std::vector<std::size_t> read_brokers(const Section& table, const GridConfig& config) {
  const bool single = config.agents.size() == 1 || config.agents[1].role != Role::broker;
  if (single && !table.has("broker")) {
    return {0};
  }
  table.require("broker", fmt::format(R"("{}")", config.agents.front().group));
  return agents_named(table, "broker", *table.text("broker"), config, Role::broker);
}

void read_workloads(const Section& top, GridConfig& config) {
  for (const Section& table : top.listed_tables("workload")) {
    config.workloads.push_back(read_workload(table, config));
  }
}

}  // namespace gridq::config
