#include "services/occupancy.hpp"

#include <algorithm>

#include "broker/roster.hpp"

namespace gridq::services {

void Occupancy::add(const ServiceSpec& spec, const Needs& needs) {
  tenants_.push_back(&spec);
  reserved_.millicores += needs.millicores;
  reserved_.memory += needs.memory;
  reserved_.gpus += needs.gpus;
}

void Occupancy::remove(const ServiceSpec& spec, const Needs& needs) {
  tenants_.erase(std::ranges::find(tenants_, &spec));
  reserved_.millicores -= needs.millicores;
  reserved_.memory -= needs.memory;
  reserved_.gpus -= needs.gpus;
}

std::uint32_t Occupancy::count_of(std::string_view service) const {
  return static_cast<std::uint32_t>(std::ranges::count(tenants_, service, &ServiceSpec::name));
}

std::uint32_t Occupancy::room_by_limits(const ServiceSpec& spec) const {
  std::uint32_t room = std::numeric_limits<std::uint32_t>::max();
  const auto heed = [&](const ServiceSpec& owner) {
    for (const auto& [service, most] : owner.limits) {
      if (service == spec.name) {
        room = std::min(room, most - std::min(most, count_of(service)));
      }
    }
  };
  heed(spec);
  for (const ServiceSpec* tenant : tenants_) {
    heed(*tenant);
  }
  const auto is_broken = [&](const ServiceLimit& limit) {
    return count_of(limit.service) > limit.most;
  };
  return std::ranges::any_of(spec.limits, is_broken) ? 0 : room;
}

std::uint32_t Occupancy::room_for(const ServiceSpec& spec, const ReplicaHost& host) const {
  const Needs& needs = spec.requirements.needs;
  const Capacity& has = host.capacity;
  std::uint64_t room = host.usable ? std::numeric_limits<std::uint32_t>::max() : 0;
  const auto divide = [&](std::uint64_t whole, std::uint64_t taken, std::uint64_t each) {
    room = each > 0 ? std::min(room, (whole - std::min(whole, taken)) / each) : room;
  };
  divide(std::uint64_t{has.cores} * 1000, reserved_.millicores, needs.millicores);
  divide(has.memory.value(), reserved_.memory.value(), needs.memory.value());
  divide(has.gpus, reserved_.gpus, needs.gpus);
  if (room == 0 || !satisfies(host, spec.requirements)) {
    return 0;
  }
  return std::min(static_cast<std::uint32_t>(room), room_by_limits(spec));
}

}  // namespace gridq::services
