#include "sim/runtime/reach.hpp"

namespace gridq::sim {

double speedup_on(const WorkloadConfig& workload, const std::vector<std::string>& tags) {
  std::optional<double> best;
  for (const auto& [tag, factor] : workload.speedup) {
    if (std::ranges::count(tags, tag) > 0) {
      best = std::max(best.value_or(0), factor);
    }
  }
  return best.value_or(1);
}

void Reach::add(const std::string& name, const Capacity& capacity, Speed speed) {
  const Machine machine{{.name = name, .capacity = capacity}, speed};
  kinds_.try_emplace({speed, {capacity.cores, capacity.memory, capacity.gpus}, capacity.tags},
                     machine);
  by_name_.emplace(name, machine);
}

std::optional<Speed> Reach::best_speed(const WorkloadConfig& workload,
                                       const Arrival& arrival) const {
  const Requirements& requirements = arrival.terms.requirements;
  std::optional<Speed> best;
  const auto consider = [&](const Machine& machine) {
    if (satisfies(machine.resource, requirements)) {
      const Speed speed = machine.speed * speedup_on(workload, machine.resource.capacity.tags);
      best = std::max(best.value_or(speed), speed);
    }
  };
  for (const std::string_view tag : requirements.tags) {
    if (tag.starts_with('@')) {
      if (const auto named = by_name_.find(tag.substr(1)); named != by_name_.end()) {
        consider(named->second);
      }
      return best;
    }
  }
  for (const auto& [kind, machine] : kinds_) {
    consider(machine);
    if (best && workload.speedup.empty()) {
      break;
    }
  }
  return best;
}

}  // namespace gridq::sim
