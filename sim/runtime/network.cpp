#include "sim/runtime/network.hpp"

#include <simgrid/s4u/Link.hpp>

#include <algorithm>
#include <utility>

#include "sim/runtime/comm_window.hpp"
#include "sim/runtime/wire.hpp"

namespace gridq::sim {

Network::Network(Calendar& calendar, Workers& workers, const GridConfig& config,
                 const Platform& platform)
    : platform_(platform) {
  for (const AgentConfig& agent : config.agents) {
    ports_.emplace_back(calendar, agent);
  }
  for (std::size_t link = 0; link < config.links.size(); ++link) {
    Connection& connection = connections_.emplace_back();
    for (const std::size_t end : {0U, 1U}) {
      AgentPorts& from = ports_[config.links[link].ends[end]];
      AgentPorts& to = ports_[config.links[link].ends[1 - end]];
      const Route& route = platform.route(link, end);
      Channel::Ends ends{[&] { from.agent_->on_link_ready(to.id_); },
                         [&](Frame frame) { to.agent_->on_frame(from.id_, std::move(frame)); }};
      std::unique_ptr<Channel>& channel = connection.channels[end];
      if (platform.from_file()) {
        channel = std::make_unique<CommWindow>(calendar, workers, route, std::move(ends));
      } else {
        channel = std::make_unique<Wire>(calendar, *route.links.front(), std::move(ends));
      }
      from.ports_[to.id_] = {channel.get(), to.role_, link};
      connection.ends[end] = &from;
    }
  }
}

void Network::attach(std::size_t index, Agent& agent) {
  ports_[index].agent_ = &agent;
  for (const auto& [neighbour, port] : ports_[index].ports_) {
    refresh(port.link);
  }
}

void Network::detach(std::size_t index) {
  ports_[index].agent_ = nullptr;
  ports_[index].lifetime_.end();
  for (const auto& [neighbour, port] : ports_[index].ports_) {
    refresh(port.link);
  }
}

void Network::set_link_on(std::size_t link, bool on) {
  connections_[link].on = on;
  refresh(link);
}

void Network::set_delay(std::size_t agent, Duration delay) {
  for (const auto& [neighbour, port] : ports_[agent].ports_) {
    port.channel->set_delay(delay);
  }
}

void Network::refresh(std::size_t link) {
  auto& [ends, channels, on, was_up] = connections_[link];
  bool up = on;
  for (const std::size_t end : {0U, 1U}) {
    up = up && ends[end]->agent_ != nullptr &&
         std::ranges::all_of(platform_.route(link, end).links, &simgrid::s4u::Link::is_on);
  }
  if (std::exchange(was_up, up) == up) {
    return;
  }
  for (const std::size_t end : {0U, 1U}) {
    channels[end]->cut();
    if (Agent* const agent = ends[end]->agent_) {
      up ? agent->on_link_up(ends[1 - end]->id_) : agent->on_link_down(ends[1 - end]->id_);
    }
  }
}

}  // namespace gridq::sim
