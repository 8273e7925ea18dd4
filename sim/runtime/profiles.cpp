#include "sim/runtime/profiles.hpp"

#include <fmt/core.h>
#include <simgrid/s4u/Link.hpp>

namespace gridq::sim {
namespace {

using Profiled = PlatformFile::Profiled;
using Users = std::map<std::string, std::vector<std::size_t>>;

Users agents_by_host(const GridConfig& config) {
  Users agents;
  for (std::size_t agent = 0; agent < config.agents.size(); ++agent) {
    agents[config.agents[agent].host].push_back(agent);
  }
  return agents;
}

Users routes_by_link(const PlatformFile& file, const GridConfig& config, const Platform& platform) {
  std::map<const simgrid::s4u::Link*, std::string> profiled;
  for (const Profiled& one : file.profiles) {
    for (const simgrid::s4u::Link* const link : links_named(one.name)) {
      profiled[link] = one.name;
    }
  }
  Users routes;
  for (std::size_t link = 0; link < config.links.size(); ++link) {
    for (const std::size_t end : {0U, 1U}) {
      for (const simgrid::s4u::Link* const hop : platform.route(link, end).links) {
        if (const auto found = profiled.find(hop); found != profiled.end()) {
          routes[found->second].push_back(link);
        }
      }
    }
  }
  return routes;
}

}  // namespace

ProfilePlayer::ProfilePlayer(const PlatformFile& file, const GridConfig& config, Grid& grid,
                             std::uint64_t seed, Time last_arrival)
    : config_(config), grid_(grid), last_arrival_(last_arrival), quiet_since_(last_arrival) {
  for (const EventConfig& event : config.events) {
    quiet_since_ =
        std::max(quiet_since_, Time{} + (event.until < forever ? event.until : event.at));
  }
  Users agents = agents_by_host(config);
  Users routes = routes_by_link(file, config, grid.platform());
  for (const Profiled& one : file.profiles) {
    const std::vector<std::size_t>& users =
        (one.kind <= Profiled::Kind::speed ? agents : routes)[one.name];
    if (users.empty()) {
      continue;
    }
    const Random random{seed, fmt::format("profile {} {}", static_cast<int>(one.kind), one.name)};
    tracks_.push_back({one, {one.profile, random}, users});
    if (one.profile.pause && !one.profile.steps.empty()) {
      patience_ = std::max(patience_, one.profile.period() * 100);
    }
    schedule_next(tracks_.back());
  }
}

void ProfilePlayer::schedule_next(Track& track) {
  const std::optional<ProfileCursor::Change> change = track.cursor.next();
  if (!change) {
    return;
  }
  const std::size_t finite = track.of.profile.pause ? 0 : 1;
  unfinished_ += finite;
  grid_.calendar().at(change->time, [this, &track, finite, value = change->value] {
    if (grid_.calendar().now() >= last_arrival_ && !grid_.has_open_jobs()) {
      return;
    }
    if (is_stalled()) {
      grid_.calendar().stop();
      return;
    }
    unfinished_ -= finite;
    apply(track, value);
    schedule_next(track);
  });
}

/// A loop would otherwise keep a run going for ever whose last jobs can never be done.
bool ProfilePlayer::is_stalled() {
  const Time now = grid_.calendar().now();
  if (unfinished_ > 0 || (now - quiet_since_ > patience_ && grid_.worked_since(quiet_since_))) {
    quiet_since_ = std::max(quiet_since_, now);
  }
  return now - quiet_since_ > patience_;
}

void ProfilePlayer::apply(const Track& track, double value) {
  using enum Profiled::Kind;
  grid_.calendar().touch_engine();
  const Profiled::Kind kind = track.of.kind;
  if (kind > speed) {
    // Nothing that SimGrid has under way ends at a bandwidth or a latency of 0.
    for (simgrid::s4u::Link* const link : links_named(track.of.name)) {
      if (kind == bandwidth) {
        link->set_bandwidth(std::max(value, 1e-3));
      } else if (kind == latency) {
        link->set_latency(std::max(value, 1e-9));
      } else if (link->is_on() != (value > 0)) {
        value > 0 ? link->turn_on() : link->turn_off();
      }
    }
  }
  for (const std::size_t user : track.users) {
    if (kind == host_state) {
      grid_.set_down(user, Grid::Cause::host, value == 0);
    } else if (kind == link_state) {
      grid_.network().refresh(user);
    } else if (kind == speed && config_.agents[user].role == Role::resource) {
      grid_.cpu(user).account();
      grid_.platform().set_availability(user, value);
    }
  }
  if (kind == host_state || kind == link_state) {
    grid_.observer().on_outage((kind == host_state ? "" : "link ") + track.of.name, value == 0,
                               grid_.calendar().now());
  }
}

}  // namespace gridq::sim
