#include "client/batch/grid_view.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/words.hpp"
#include "client/history.hpp"

namespace gridq::batch {
namespace {

void require_class(const std::string& name, const std::vector<ClassStatus>& classes) {
  std::vector<std::string> names(classes.size());
  std::ranges::transform(classes, names.begin(), &ClassStatus::name);
  if (!name.empty() && std::ranges::count(names, name) == 0) {
    throw InputError(Origin{"--class"},
                     fmt::format("unknown class {}; {}", quote(name), suggest(name, names)));
  }
}

}  // namespace

GridView::GridView(Client& client, const Request& request) : client_(client), request_(request) {
  const auto status = client.ask<Status>(GetStatus{});
  require_class(request.job.order.class_name, status.classes);
  for (const AgentStatus& agent : status.agents) {
    if (agent.role == Role::resource) {
      resources_[agent.name] = {.name = agent.name, .capacity = agent.capacity};
    }
    if (agent.role == Role::resource && agent.state == "up" && agent.pool.empty()) {
      up_.push_back(agent.name);
    }
  }
}

std::vector<Node> GridView::nodes() const {
  std::map<double, std::vector<Node>> by_price;
  for (const std::string& name : up_) {
    const Capacity& has = resources_.at(name).capacity;
    if (const std::size_t slots = has.cores / request_.cpus(); slots > 0) {
      by_price[has.price].push_back(
          {name, 1, request_.slots > 0 ? std::min(request_.slots, slots) : slots});
    }
  }
  if (by_price.empty()) {
    throw std::runtime_error(
        fmt::format("no resource with {} or more cores is up, outside pools; see `gridq status`",
                    request_.cpus()));
  }
  return by_price.begin()->second;
}

void GridView::require(const std::string& node) const {
  if (resources_.contains(node)) {
    return;
  }
  std::vector<std::string> names;
  names.reserve(resources_.size());
  for (const auto& [name, resource] : resources_) {
    names.push_back(name);
  }
  throw InputError(
      fmt::format("the node {} is no resource of the grid; {}", quote(node), suggest(node, names)));
}

GridView::Prospect GridView::prospect_of(const Entry& entry) const {
  JobOptions options = request_.job_for(entry);
  Command& command = options.order.command;
  if (entry.after) {
    // The tasks before it may still have to make them.
    options.scratch = options.scratch || !command.inputs.empty();
    std::erase_if(command.inputs, [&](const std::string& input) {
      return !std::filesystem::exists(std::filesystem::path{options.cwd} / input);
    });
  }
  try {
    const JobTerms terms = prepare_task(options, entry).order.terms;
    Prospect task{terms.requirements, terms.data_size, {terms.name}};
    if (const std::vector<std::string> words = leading_words(entry.command); !words.empty()) {
      task.names.push_back(std::filesystem::path{words.front()}.filename());
    }
    return task;
  } catch (const InputError& error) {
    throw InputError(entry.origin, fmt::format("task {}: {}", quote(entry.id), error.what()));
  }
}

bool GridView::can_run(const Prospect& task, const std::string& node) const {
  const auto resource = resources_.find(node);
  return resource == resources_.end() || resource->second.capacity.cores == 0 ||
         satisfies(resource->second, task.requirements);
}

void GridView::recall(const std::vector<Prospect>& tasks) {
  std::set<std::string> names;
  for (const Prospect& task : tasks) {
    names.insert(task.names.begin(), task.names.end());
  }
  constexpr std::uint64_t most_records = 50'000;
  for (const HistoryRecord& record :
       fetch_history(client_, {.names = {names.begin(), names.end()}, .latest = most_records})) {
    run_times_.add(record);
  }
}

std::optional<Duration> GridView::predict(const Prospect& task, const std::string& node) const {
  for (const std::string& name : task.names) {
    if (const std::optional<Duration> time = run_times_.predict(name, node, task.size)) {
      return time;
    }
  }
  return std::nullopt;
}

}  // namespace gridq::batch
