// Services and their replicas, for people to read.
#pragma once

#include "services/analyzer.hpp"
#include "services/manager.hpp"

namespace gridq::services {

std::vector<ServiceStatus> status_of(const Manager& manager, const Analyzer& analyzer, Time now);
/// Why no host can take another replica of the service.
std::string why_no_room(const Manager& manager, const ServiceSpec& spec);

}  // namespace gridq::services
