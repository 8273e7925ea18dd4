#include "services/rules.hpp"

#include <fmt/core.h>

#include "agents/config/grid_config.hpp"
#include "base/strings.hpp"
#include "base/units.hpp"

namespace gridq::services {

Rescheduling default_rescheduling() {
  return {.policy = "learned",
          .interval = Duration{15},
          .cooldown = Duration{600},
          .high = 0.9,
          .low = 0.7,
          .smoothing = 8};
}

void refuse_unknown_service(const std::string& name, const std::vector<std::string>& known) {
  throw InputError(fmt::format(
      R"(there is no service "{}"; {})", printable(name),
      known.empty() ? "`gridq service apply FILE` declares some" : suggest(name, known)));
}

void check_service_name(const std::string& name) {
  if (!is_agent_name(name)) {
    throw InputError(fmt::format(R"("{}" cannot name a service; use letters, digits, - and _)",
                                 printable(name)));
  }
}

void check(const ServiceSpec& spec) {
  check_service_name(spec.name);
  const auto refuse = [&](std::string_view problem) {
    throw InputError(fmt::format("the service {} {}", spec.name, problem));
  };
  const Needs& needs = spec.requirements.needs;
  if (spec.command.arguments.empty() && spec.command.image.empty()) {
    refuse("needs a command or an image");
  }
  if (!needs.is_replica() || needs.cpus < needs.reserved_cores() ||
      needs.memory > largest_reservation) {
    refuse(fmt::format("must reserve some CPU, and at most {} of memory",
                       to_text(largest_reservation)));
  }
  if (spec.warmup < Duration{} || spec.warmup == forever) {
    refuse("has a warm-up that is negative or never ends");
  }
  for (const auto& [service, most] : spec.limits) {
    if (service == spec.name && most == 0) {
      refuse("allows none of its own replicas on a resource; allow at least 1");
    }
  }
}

void check_interval(Duration interval) {
  if (interval < shortest_interval || interval > longest_interval) {
    throw InputError(fmt::format("the interval between readings must be from {} to {}",
                                 to_text(shortest_interval), to_text(longest_interval)));
  }
}

void check(const Rescheduling& settings) {
  check_interval(settings.interval);
  if (settings.low > settings.high) {
    throw InputError(
        fmt::format("low ({}) must not be over high ({})", settings.low, settings.high));
  }
  if (settings.smoothing == 0 || settings.cooldown < Duration{}) {
    throw InputError("the smoothing must be at least 1, and the cool-down not negative");
  }
}

}  // namespace gridq::services
