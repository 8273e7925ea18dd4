#include "sim/platform/platform_limits.hpp"

#include <fmt/core.h>

#include <cmath>
#include <set>

#include "base/errors.hpp"
#include "base/strings.hpp"
#include "base/table_reader.hpp"

namespace gridq::sim {
namespace {

constexpr double most_hosts = 100'000;
constexpr int deepest_nesting = 100;
/// Their table takes 800 MB.
constexpr double most_fully_routed = 10'000;
constexpr double most_floyd_routed = 2'000;

/// Of a range like "1-8,12".
double hosts_in(std::string_view radical) {
  double hosts = 0;
  for (const std::string_view range : split(radical, ',')) {
    const std::vector<std::string_view> ends = split(range, '-');
    hosts += 1 + std::abs(parse_number<double>(trim(ends.back())).value_or(0) -
                          parse_number<double>(trim(ends.front())).value_or(0));
  }
  return hosts;
}

bool is_nested_too_deep(pugi::xml_node element) {
  for (int depth = 0; depth <= deepest_nesting; ++depth) {
    element = element.parent();
  }
  return element.type() == pugi::node_element;
}

/// The hosts, routers and zones between which it routes.
double members_of(pugi::xml_node zone) {
  static const std::set<std::string_view> tags{"host", "router", "zone", "AS", "cluster", "peer"};
  double members = 0;
  for (const pugi::xml_node child : zone.children()) {
    members += tags.contains(child.name()) ? 1 : 0;
  }
  return members;
}

}  // namespace

void PlatformLimits::count(pugi::xml_node element) {
  if (is_nested_too_deep(element)) {
    throw InputError(
        fmt::format("the elements are nested deeper than the limit of {}", deepest_nesting));
  }
  const std::string_view tag = element.name();
  if (tag == "host" || tag == "peer" || tag == "cluster" || tag == "cabinet") {
    hosts_ += hosts_in(element.attribute("radical").as_string("0"));
  }
  if (hosts_ > most_hosts) {
    throw InputError(fmt::format("the platform has more than the limit of {} hosts", most_hosts));
  }
  if (tag == "zone" || tag == "AS" || tag == "platform") {
    count_routes(element);
  }
}

void PlatformLimits::count_routes(pugi::xml_node zone) {
  // What stands directly in the platform is put in a Full zone.
  const std::string routing = fold_heading(zone.attribute("routing").as_string("Full"));
  const double members = members_of(zone);
  routes_ += routing == "full" ? std::pow(members, 2) : 0;
  floyd_steps_ += routing == "floyd" ? std::pow(members, 3) : 0;
  const bool too_full = std::floor(std::sqrt(routes_)) > most_fully_routed;
  if (too_full || floyd_steps_ > std::pow(most_floyd_routed, 3)) {
    throw InputError(fmt::format(
        "with this zone of {} members, {} routing passes the limit of what one zone of {} takes; "
        "use <cluster>, or Dijkstra routing",
        members, too_full ? "Full" : "Floyd", too_full ? most_fully_routed : most_floyd_routed));
  }
}

}  // namespace gridq::sim
