// Services, for people and for scripts.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "messages/client.hpp"

namespace gridq::cli::service {

/// Throws an InputError that suggests the nearest name.
const ServiceStatus& service_named(const Status& status, const std::string& name);

/// A row for each service.
std::string summary_table(const std::vector<ServiceStatus>& services);
nlohmann::ordered_json services_json(const std::vector<ServiceStatus>& services);

}  // namespace gridq::cli::service
