#include "sim/experiment/replay/twin_config.hpp"

#include <fmt/core.h>

#include <set>
#include <sstream>

#include "agents/config/section.hpp"
#include "base/strings.hpp"
#include "base/toml.hpp"
#include "plugins/load.hpp"

namespace gridq::sim {
namespace {

std::string toml_text(const toml::table& document) {
  std::ostringstream text;
  text << toml::toml_formatter{document, toml::format_flags::allow_unicode_strings} << '\n';
  return text.str();
}

/// `[policy]`, and every agent's table.
template <class Visit>
void each_policy_table(toml::table& document, Visit visit) {
  if (toml::table* const policy = document["policy"].as_table()) {
    visit(*policy);
  }
  for (const char* const role : {"broker", "router", "resource"}) {
    if (toml::table* const agents = document[role].as_table()) {
      for (auto&& [name, agent] : *agents) {
        visit(*agent.as_table());
      }
    }
  }
}

/// What the config says for simulations is no measurement.
toml::table without_simulation(const TwinRequest& request) {
  toml::table document = parse_toml(request.text, request.file);
  for (const char* const key : {"sim", "workload", "event"}) {
    document.erase(key);
  }
  each_policy_table(document, [](toml::table& table) {
    for (const char* const key : {"speed", "host", "hosts", "shared"}) {
      table.erase(key);
    }
  });
  return document;
}

class TwinBuilder {
 public:
  TwinBuilder(const TwinRequest& request, const Recording& recording)
      : request_(request), recording_(recording), document_(without_simulation(request)) {
    original_ = parsed();
    std::vector<std::string> early;
    for (const std::string& setting : request.overrides) {
      sort_override(setting, early);
    }
    document_ = parse_toml(Section::parse(toml_text(document_), request.file, early).to_toml(),
                           request.file);
    config_ = parsed();
  }

  TwinConfig build() {
    add_resources();
    add_pools();
    add_links();
    each_policy_table(document_, [&](toml::table& table) {
      if (const auto folder = table["learned"].value<std::string>()) {
        table.insert_or_assign("learned", (request_.file.parent_path() / *folder).string());
      }
    });
    if (toml::array* const libraries = document_["policy"]["plugins"].as_array()) {
      for (toml::node& path : *libraries) {
        *path.as_string() = (request_.file.parent_path() / path.as_string()->get()).string();
      }
    }
    document_.insert("workload",
                     toml::array{toml::table{
                         {"name", "replay"}, {"broker", request_.broker}, {"trace", twin_trace}}});
    twin_.text = toml_text(document_);
    return std::move(twin_);
  }

 private:
  GridConfig parsed() const { return plugins::checked_config(toml_text(document_), request_.file); }

  /// Those that name what the twin no longer has, or a path beside the live config, go first.
  void sort_override(const std::string& setting, std::vector<std::string>& early) {
    const std::size_t sign = std::min(setting.find('='), setting.size());
    const std::vector<std::string_view> keys =
        split(trim(std::string_view{setting}.substr(0, sign)), '.');
    const bool of_resource = keys.size() == 3 && keys[0] == "resource";
    if (of_resource && keys[2] == "count" && trim(std::string_view{setting}.substr(sign)) == "=0") {
      removed_.emplace(keys[1]);
    } else if ((of_resource && document_["resource"][keys[1]]["count"]) || keys[0] == "link" ||
               keys[0] == "pool" || keys.back() == "learned" || keys.back() == "plugins") {
      early.push_back(setting);
    } else {
      twin_.overrides.push_back(setting);
    }
  }

  static bool declares(const GridConfig& config, const std::string& name) {
    return std::ranges::any_of(config.agents, [&](const AgentConfig& agent) {
      return agent.name == name || (agent.is_worker && agent.group == name);
    });
  }

  /// The mean over the measured members of its group, or else over all resources.
  RecordedResource likeness_of(const std::string& group) const {
    std::vector<const RecordedResource*> all;
    std::vector<const RecordedResource*> kin;
    for (const auto& [name, resource] : recording_.resources()) {
      if (resource.speed) {
        all.push_back(&resource);
        if (std::ranges::any_of(original_.agents, [&, &own = name](const AgentConfig& agent) {
              return agent.group == group &&
                     (agent.name == own || (agent.is_worker && group == own));
            })) {
          kin.push_back(&resource);
        }
      }
    }
    const auto& models = kin.empty() ? all : kin;
    Speed sum;
    for (const RecordedResource* model : models) {
      sum += *model->speed;
    }
    return {models.front()->capacity, sum / static_cast<double>(models.size())};
  }

  void add_resource(const std::string& name, const std::string& group, toml::table table) {
    names_.insert(names_.end(), {name, group});
    if (removed_.contains(name) || removed_.contains(group)) {
      return;
    }
    const auto found = recording_.resources().find(name);
    const RecordedResource resource =
        found != recording_.resources().end() ? found->second : likeness_of(group);
    const Speed speed = resource.speed ? *resource.speed : *likeness_of(group).speed;
    for (const char* const key : {"count", "address", "listen"}) {
      table.erase(key);
    }
    table.insert("speed", fmt::format("{:.6f}MIPS", std::max(speed.value() / 1e6, 1e-6)));
    table.insert("cores", std::int64_t{resource.capacity.cores});
    if (resource.capacity.price > 0) {
      table.insert("price", resource.capacity.price);
    }
    table.insert("gpus", std::int64_t{resource.capacity.gpus});
    if (resource.capacity.memory > Bytes{}) {
      table.insert("memory", fmt::format("{}B", resource.capacity.memory.value()));
    }
    toml::array& tags = *table.insert("tags", toml::array{}).first->second.as_array();
    for (const std::string& tag : resource.capacity.tags) {
      if (std::ranges::none_of(
              tags, [&](const toml::node& has) { return has.value<std::string>() == tag; })) {
        tags.push_back(valid_utf8(tag));
      }
    }
    resources_.insert(name, std::move(table));
  }

  void add_resources() {
    for (const AgentConfig& agent : config_.agents) {
      const bool was_absent = request_.knows_who_is_up && declares(original_, agent.name) &&
                              !recording_.resources().contains(agent.name);
      if (agent.role == Role::resource && !agent.is_worker && !was_absent) {
        add_resource(agent.name, agent.group, *document_["resource"][agent.group].as_table());
      }
    }
    for (const auto& [name, resource] : recording_.resources()) {
      if (!declares(original_, name) && !declares(config_, name)) {
        add_resource(name, name, {});
        joined_.push_back(name);
      }
    }
    for (const std::string& name : removed_) {
      if (std::ranges::count(names_, name) == 0) {
        throw InputError(Origin{"--set"},
                         fmt::format(R"(unknown resource "{}"; {})", printable(name),
                                     suggest(name, known_names())));
      }
    }
    if (resources_.empty() && config_.pools.empty()) {
      throw InputError(Origin{"--set"}, "that leaves no resource to run the jobs");
    }
    document_.insert_or_assign("resource", resources_);
  }

  /// A pool that has run no job is as fast as its `speed` says, or else as the mean resource.
  void add_pools() {
    for (const PoolConfig& pool : config_.pools) {
      const std::string& name = pool.settings.name;
      toml::table& table = *document_["pool"][name].as_table();
      if (recording_.resources().contains(name)) {
        table.erase("speed");
      }
      table.insert("speed", fmt::format("{:.6f}MIPS", likeness_of(name).speed->value() / 1e6));
      const auto status = std::ranges::find(request_.pools, name, &PoolStatus::name);
      if (status != request_.pools.end() && status->delay < pool.settings.start_timeout) {
        table.insert("start_delay", fmt::format("{:.3f}s", status->delay.value()));
      }
    }
  }

  std::vector<std::string> known_names() const {
    const std::set<std::string> names(names_.begin(), names_.end());
    return {names.begin(), names.end()};
  }

  void add_links() {
    toml::array links;
    // The last hop bears the whole measured round trip, unless the config knows better.
    const auto add = [&](const std::string& one, const std::string& other, const LinkConfig& link) {
      const bool is_last_hop = resources_.contains(other) && link.latency == Duration{};
      const Duration latency = is_last_hop ? recording_.round_trip() / 2 : link.latency;
      toml::table table{{"between", toml::array{one, other}},
                        {"latency", fmt::format("{:.6f}s", latency.value())}};
      if (link.bandwidth < unlimited) {
        table.insert("bandwidth", fmt::format("{:.3f}bps", 8 * link.bandwidth.value()));
        twin_.has_capped_link = true;
      }
      links.push_back(std::move(table));
    };
    const auto is_there = [&](std::size_t agent) {
      return config_.agents[agent].role != Role::resource ||
             resources_.contains(config_.agents[agent].name);
    };
    for (const LinkConfig& link : config_.links) {
      if (std::ranges::all_of(link.ends, is_there)) {
        add(config_.agents[link.ends[0]].name, config_.agents[link.ends[1]].name, link);
      }
    }
    for (const std::string& name : joined_) {
      if (resources_.contains(name)) {
        add(request_.broker, name, {});
      }
    }
    document_.insert_or_assign("link", std::move(links));
  }

  const TwinRequest& request_;
  const Recording& recording_;
  toml::table document_;
  /// Before and after the early overrides.
  GridConfig original_;
  GridConfig config_;
  std::set<std::string> removed_;
  /// Of resources and their groups, removed or not.
  std::vector<std::string> names_;
  /// Those that are in no config.
  std::vector<std::string> joined_;
  toml::table resources_;
  TwinConfig twin_;
};

}  // namespace

TwinConfig twin_config(const TwinRequest& request, const Recording& recording) {
  return TwinBuilder{request, recording}.build();
}

}  // namespace gridq::sim
