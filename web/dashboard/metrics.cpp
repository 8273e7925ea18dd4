#include "web/dashboard/metrics.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "agents/config/settings.hpp"
#include "base/strings.hpp"

namespace gridq::web {
namespace {

class Exposition {
 public:
  using Labels = std::initializer_list<std::pair<std::string_view, std::string_view>>;

  /// A name that ends in "_total" is a counter's.
  void add(const std::string& name, std::string_view help, Labels labels, auto value) {
    std::string& family = families_[name];
    if (family.empty()) {
      family = fmt::format("# HELP gridq_{0} {1}\n# TYPE gridq_{0} {2}\n", name, help,
                           name.ends_with("_total") ? "counter" : "gauge");
    }
    family += fmt::format("gridq_{}{} {}\n", name, in_braces(labels), static_cast<double>(value));
  }

  std::string text() const {
    std::string text;
    for (const auto& [name, family] : families_) {
      text += family;
    }
    return text;
  }

 private:
  static std::string in_braces(Labels labels) {
    std::string text;
    for (const auto& [label, value] : labels) {
      text += fmt::format("{}{}=\"", text.empty() ? '{' : ',', label);
      for (const char letter : printable(value)) {
        text.append(letter == '"' || letter == '\\' ? "\\" : "").push_back(letter);
      }
      text += '"';
    }
    return text.empty() ? text : text + '}';
  }

  std::map<std::string, std::string> families_;
};

void add_resource(Exposition& metrics, const AgentStatus& agent, const Status& status) {
  const std::pair<std::string_view, std::string_view> resource{"resource", agent.name};
  metrics.add("resource_cores", "Cores that a resource offers.", {resource}, agent.capacity.cores);
  metrics.add("resource_memory_bytes", "Memory that a resource offers.", {resource},
              agent.capacity.memory.value());
  for (const auto& [state, tasks] :
       {std::pair{"waiting", agent.counts.waiting}, {"running", agent.counts.running}}) {
    metrics.add("resource_tasks", "Tasks that a resource holds.", {resource, {"state", state}},
                tasks);
  }
  for (std::size_t i = 0; i < std::min(agent.shares.size(), status.classes.size()); ++i) {
    metrics.add("resource_share", "A class's weight, or its reserved fraction, at a resource.",
                {resource, {"class", status.classes[i].name}}, agent.shares[i]);
  }
}

void add_class(Exposition& metrics, const ClassStatus& one) {
  const std::pair<std::string_view, std::string_view> job_class{"class", one.name};
  const Counts& counts = one.counts;
  for (const auto& [state, tasks] :
       {std::pair{"waiting", counts.waiting}, {"running", counts.running}}) {
    metrics.add("tasks", "Tasks without an outcome.", {job_class, {"state", state}}, tasks);
  }
  for (const auto& [outcome, tasks] : {std::pair{"completed", counts.completed},
                                       {"failed", counts.failed},
                                       {"cancelled", counts.cancelled},
                                       {"expired", counts.expired}}) {
    metrics.add("tasks_ended_total", "Tasks that have ended.", {job_class, {"outcome", outcome}},
                tasks);
  }
  metrics.add("tasks_late_total", "Tasks that completed after their deadline.", {job_class},
              counts.late);
  metrics.add("cpu_seconds_total", "CPU time of the attempts that have ended.", {job_class},
              one.cpu.value());
}

void add_pool(Exposition& metrics, const PoolStatus& one) {
  const std::pair<std::string_view, std::string_view> pool{"pool", one.name};
  for (const auto& [state, workers] : {std::pair{"starting", one.starting},
                                       {"running", one.running},
                                       {"stopping", one.stopping}}) {
    metrics.add("pool_workers", "Workers of a pool.", {pool, {"state", state}}, workers);
  }
  metrics.add("pool_spent", "Money that a pool has ever spent.", {pool}, one.spent);
  if (one.max_spend < no_budget) {
    metrics.add("pool_max_spend", "The cap on a pool's spending.", {pool}, one.max_spend);
  }
}

void add_service(Exposition& metrics, const ServiceStatus& one) {
  const std::pair<std::string_view, std::string_view> service{"service", one.name};
  metrics.add("service_replicas_declared", "Replicas that a service should have.", {service},
              one.replicas);
  metrics.add("service_replicas_running", "Replicas of a service that run.", {service},
              std::ranges::count(one.runs, "running", &ReplicaStatus::state));
  metrics.add("service_moves_total", "Moves of a service's replicas.", {service}, one.moves);
}

}  // namespace

std::string prometheus_metrics(const std::optional<Status>& status) {
  Exposition metrics;
  metrics.add("up", "Whether the broker answers.", {}, status.has_value());
  if (!status) {
    return metrics.text();
  }
  metrics.add("journal_writable", "Whether the broker can store jobs.", {},
              status->trouble.empty());
  metrics.add("dropped_messages_total", "Malformed messages that the broker was sent.", {},
              status->dropped);
  for (const AgentStatus& agent : status->agents) {
    if (agent.role != Role::client) {
      metrics.add("agent_up", "Whether the broker has a path to an agent.",
                  {{"agent", agent.name}, {"role", to_text(agent.role)}},
                  agent.state == "up" || agent.state == "drained");
    }
    if (agent.role == Role::resource && agent.capacity.cores > 0) {
      add_resource(metrics, agent, *status);
    }
  }
  for (const ClassStatus& one : status->classes) {
    add_class(metrics, one);
  }
  for (const PoolStatus& one : status->pools) {
    add_pool(metrics, one);
  }
  for (const ServiceStatus& one : status->services) {
    add_service(metrics, one);
  }
  return metrics.text();
}

}  // namespace gridq::web
