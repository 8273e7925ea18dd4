#include "services/scheduler.hpp"

#include <algorithm>
#include <map>

#include "planner/packing/pack.hpp"

namespace gridq::services {
namespace {

using packing::Amount;

/// The broker does nothing else meanwhile, so the search gets milliseconds.
constexpr double effort = 0.0005;
constexpr unsigned even_stages = 10;

packing::Amounts amounts_of(const Needs& needs) {
  return {needs.millicores, static_cast<Amount>(needs.memory.value()), needs.gpus};
}

/// One try at granting the wishes, in stages that offer ever more of each host.
class Draft {
 public:
  Draft(std::span<const Wish> wishes, std::span<const ReplicaHost> hosts,
        std::span<const Occupancy> occupancies)
      : wishes_(wishes),
        hosts_(hosts),
        occupancies_(occupancies.begin(), occupancies.end()),
        chosen_(wishes.size()) {}

  void place_in_stages(unsigned stages) {
    for (unsigned stage = 1; stage <= stages; ++stage) {
      while (place_within(static_cast<double>(stage) / stages)) {
      }
    }
  }

  const std::vector<std::optional<std::size_t>>& chosen() const { return chosen_; }
  std::ptrdiff_t refused() const {
    return std::ranges::count(chosen_, std::optional<std::size_t>{});
  }

 private:
  /// Wishes that are alike, by index. Each group is an application to the planner.
  using Group = std::vector<std::size_t>;

  std::uint32_t room(const Wish& wish, std::size_t host) const {
    return wish.shunned == host ? 0 : occupancies_[host].room_for(*wish.spec, hosts_[host]);
  }

  packing::Amounts offer(std::size_t host, double share) const {
    const Capacity& has = hosts_[host].capacity;
    const Needs& taken = occupancies_[host].reserved();
    const auto left = [](double whole, double part) {
      return static_cast<Amount>(std::max(whole - part, 0.0));
    };
    return {left(share * has.cores * 1000, taken.millicores),
            left(share * has.memory.real(), taken.memory.real()), left(has.gpus, taken.gpus)};
  }

  /// Leaves out those that no host could take, which spares the planner a search in vain.
  std::vector<Group> open_groups(const packing::Problem& problem) const {
    std::map<std::pair<std::string_view, std::optional<std::size_t>>, Group> alike;
    for (std::size_t i = 0; i < wishes_.size(); ++i) {
      if (!chosen_[i]) {
        alike[{wishes_[i].spec->name, wishes_[i].shunned}].push_back(i);
      }
    }
    std::vector<Group> groups;
    for (auto& [key, group] : alike) {
      const Wish& wish = wishes_[group.front()];
      const packing::Amounts demand = amounts_of(wish.spec->requirements.needs);
      for (std::size_t host = 0; host < hosts_.size(); ++host) {
        if (packing::fits(demand, problem.nodes[host].capacity) && room(wish, host) > 0) {
          groups.push_back(std::move(group));
          break;
        }
      }
    }
    return groups;
  }

  void add_apps(const std::vector<Group>& groups, packing::Problem& problem) const {
    std::multimap<std::string_view, packing::AppIndex> apps_named;
    for (const Group& group : groups) {
      const ServiceSpec& spec = *wishes_[group.front()].spec;
      apps_named.emplace(spec.name, static_cast<packing::AppIndex>(problem.apps.size()));
      problem.apps.push_back({spec.name, static_cast<packing::Count>(group.size()),
                              amounts_of(spec.requirements.needs)});
    }
    for (std::size_t app = 0; app < groups.size(); ++app) {
      for (const auto& [service, most] : wishes_[groups[app].front()].spec->limits) {
        for (auto [other, end] = apps_named.equal_range(service); other != end; ++other) {
          problem.apps[app].limits.push_back({other->second, most});
        }
      }
    }
  }

  /// Tags, folders and the limits of what runs already become a dimension that only one
  /// application uses. Those that the same hosts refuse share theirs.
  void add_restrictions(const std::vector<Group>& groups, packing::Problem& problem) const {
    const auto all = static_cast<Amount>(wishes_.size());
    std::map<packing::Amounts, std::size_t> dimensions;
    for (std::size_t app = 0; app < groups.size(); ++app) {
      const Wish& wish = wishes_[groups[app].front()];
      const packing::Amounts demand = amounts_of(wish.spec->requirements.needs);
      packing::Amounts admitted;
      for (std::size_t host = 0; host < hosts_.size(); ++host) {
        const bool refuses =
            packing::fits(demand, problem.nodes[host].capacity) && room(wish, host) == 0;
        admitted.push_back(refuses ? 0 : all);
      }
      if (std::ranges::count(admitted, 0) == 0) {
        continue;
      }
      const auto [entry, is_new] = dimensions.emplace(admitted, problem.nodes[0].capacity.size());
      for (std::size_t host = 0; is_new && host < hosts_.size(); ++host) {
        problem.nodes[host].capacity.push_back(admitted[host]);
      }
      problem.apps[app].demand.resize(entry->second + 1);
      problem.apps[app].demand.back() = 1;
    }
    for (packing::App& app : problem.apps) {
      app.demand.resize(problem.nodes[0].capacity.size());
    }
  }

  /// Returns whether to plan again. The planner does not see how many replicas run already, so
  /// some of its plan may break a limit once the rest is in place.
  bool place_within(double share) {
    packing::Problem problem;
    for (std::size_t host = 0; host < hosts_.size(); ++host) {
      problem.nodes.push_back({hosts_[host].name, offer(host, share)});
    }
    std::vector<Group> groups = open_groups(problem);
    if (groups.empty()) {
      return false;
    }
    add_apps(groups, problem);
    add_restrictions(groups, problem);
    const packing::Plan plan = packing::pack(problem, {.effort = effort});
    bool granted = false;
    bool withheld = false;
    for (std::size_t host = 0; host < hosts_.size(); ++host) {
      for (const auto [app, replicas] : plan.placement.nodes[host]) {
        for (packing::Count i = 0; i < replicas; ++i) {
          (grant(groups[app], host) ? granted : withheld) = true;
        }
      }
    }
    return granted && withheld;
  }

  bool grant(Group& group, std::size_t host) {
    const Wish& wish = wishes_[group.front()];
    if (room(wish, host) == 0) {
      return false;
    }
    occupancies_[host].add(*wish.spec, wish.spec->requirements.needs);
    chosen_[group.front()] = host;
    group.erase(group.begin());
    return true;
  }

  std::span<const Wish> wishes_;
  std::span<const ReplicaHost> hosts_;
  std::vector<Occupancy> occupancies_;
  std::vector<std::optional<std::size_t>> chosen_;
};

}  // namespace

std::vector<std::optional<std::size_t>> schedule(std::span<const Wish> wishes,
                                                 std::span<const ReplicaHost> hosts,
                                                 std::span<const Occupancy> occupancies) {
  Draft even{wishes, hosts, occupancies};
  even.place_in_stages(even_stages);
  if (even.refused() == 0) {
    return even.chosen();
  }
  // Spreading the small ones may have left no host with room for a large one.
  Draft tight{wishes, hosts, occupancies};
  tight.place_in_stages(1);
  return tight.refused() < even.refused() ? tight.chosen() : even.chosen();
}

}  // namespace gridq::services
