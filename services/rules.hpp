// The defaults and the limits of what can be declared.
#pragma once

#include "messages/service.hpp"

namespace gridq::services {

inline constexpr std::uint32_t most_services = 1000;
/// Of all services together.
inline constexpr std::uint32_t most_replicas = 10'000;
inline constexpr Duration shortest_interval{0.05};
inline constexpr Duration longest_interval{3600};
inline constexpr Bytes largest_reservation{1'000'000'000'000'000};

Rescheduling default_rescheduling();

/// These throw an InputError that says what would be right.
[[noreturn]] void refuse_unknown_service(const std::string& name,
                                         const std::vector<std::string>& known);
void check_service_name(const std::string& name);
void check(const ServiceSpec& spec);
void check_interval(Duration interval);
void check(const Rescheduling& settings);

}  // namespace gridq::services
