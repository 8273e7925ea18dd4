#include <fmt/format.h>

#include <algorithm>

#include "agents/config/parts.hpp"

namespace gridq::config {
namespace {

using Kind = EventConfig::Kind;

/// The position of the only one of `keys` that the table has.
std::size_t only_key(const Section& table, const std::vector<std::string>& keys) {
  const auto present = [&](const std::string& key) { return table.has(key); };
  if (std::ranges::count_if(keys, present) != 1) {
    throw InputError(table.origin(),
                     fmt::format("event: give it exactly one of {}", fmt::join(keys, ", ")));
  }
  return static_cast<std::size_t>(std::ranges::find_if(keys, present) - keys.begin());
}

std::vector<std::size_t> links_named(const Section& table, const GridConfig& config) {
  std::vector<std::array<std::size_t, 2>> pairs = pairs_named(table, "link", config);
  std::ranges::sort(pairs);
  std::vector<std::size_t> links;
  for (std::size_t i = 0; i < config.links.size(); ++i) {
    if (std::ranges::binary_search(pairs, config.links[i].ends)) {
      links.push_back(i);
    }
  }
  if (links.empty()) {
    table.refuse("link", "these two have no link; name the ends of a [[link]]");
  }
  return links;
}

double read_amount(const Section& table, Kind kind) {
  switch (kind) {
    case Kind::speed:
      return table.positive<Speed>("speed")->value();
    case Kind::bandwidth:
      return table.positive<Bandwidth>("bandwidth")->value();
    case Kind::fail:
      return *table.number("fail", 0, 1);
    case Kind::delay:
      return table.quantity<Duration>("delay")->value();
    case Kind::down:
      break;
  }
  if (!*table.boolean("down")) {
    table.refuse("down", "can only be true; end an outage with `until`");
  }
  return 1;
}

EventConfig read_event(const Section& table, const GridConfig& config) {
  // In the order of Role and of Kind.
  const std::vector<std::string> targets{"broker", "router", "resource", "link"};
  const std::vector<std::string> changes{"speed", "bandwidth", "down", "fail", "delay"};
  table.allow({"at", "until", "broker", "router", "resource", "link", "speed", "bandwidth", "down",
               "fail", "delay"});
  table.require("at", R"("3000s")");
  const std::size_t target = only_key(table, targets);
  const std::size_t change = only_key(table, changes);

  EventConfig event{.at = *table.quantity<Duration>("at"),
                    .until = table.quantity<Duration>("until").value_or(forever),
                    .kind = static_cast<Kind>(change)};
  event.amount = read_amount(table, event.kind);
  if (event.until <= event.at) {
    table.refuse("until", "must be later than `at`");
  }
  const std::string_view suits = event.kind == Kind::bandwidth ? "link" : "resource";
  if (event.kind != Kind::down && targets[target] != suits) {
    table.refuse(changes[change], fmt::format("applies to a {0}; name one with `{0}`", suits));
  }
  if (event.kind == Kind::bandwidth && !config.platform.empty()) {
    table.refuse("bandwidth", "the platform has the links; give one of them a bandwidth_file");
  }
  if (const std::string& key = targets[target]; key == "link") {
    event.links = links_named(table, config);
  } else {
    event.agents = agents_named(table, key, *table.text(key), config, static_cast<Role>(target));
  }
  return event;
}

}  // namespace

void read_events(const Section& top, GridConfig& config) {
  for (const Section& table : top.listed_tables("event")) {
    config.events.push_back(read_event(table, config));
  }
}

}  // namespace gridq::config
