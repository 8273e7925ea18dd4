#include "sim/runtime/network.hpp"

#include <simgrid/s4u/Link.hpp>

namespace gridq::sim {

Network::Network(Calendar& calendar, const GridConfig& config, const Platform& platform)
    : platform_(platform) {
  for (const AgentConfig& agent : config.agents) {
    stations_.emplace_back(calendar, agent);
  }
  for (std::size_t link = 0; link < config.links.size(); ++link) {
    Connection& connection = connections_.emplace_back();
    for (const std::size_t end : {0U, 1U}) {
      Station& from = stations_[config.links[link].ends[end]];
      Station& to = stations_[config.links[link].ends[1 - end]];
      Wire& wire = wires_.emplace_back(
          calendar, platform.link(link, end),
          Wire::Ends{[&] { from.agent_->on_link_ready(to.id_); },
                     [&](Frame frame) { to.agent_->on_frame(from.id_, std::move(frame)); }});
      from.ports_[to.id_] = {&wire, to.role_, link};
      connection.ends[end] = &from;
      connection.wires[end] = &wire;
    }
  }
}

void Network::attach(std::size_t index, Agent& agent) {
  stations_[index].agent_ = &agent;
  for (const auto& [neighbour, port] : stations_[index].ports_) {
    refresh(port.link);
  }
}

void Network::detach(std::size_t index) {
  stations_[index].agent_ = nullptr;
  stations_[index].lifetime_.end();
  for (const auto& [neighbour, port] : stations_[index].ports_) {
    refresh(port.link);
  }
}

void Network::set_link_on(std::size_t link, bool on) {
  for (const std::size_t end : {0U, 1U}) {
    on ? platform_.link(link, end).turn_on() : platform_.link(link, end).turn_off();
  }
  refresh(link);
}

void Network::set_delay(std::size_t agent, Duration delay) {
  for (const auto& [neighbour, port] : stations_[agent].ports_) {
    port.wire->set_delay(delay);
  }
}

void Network::refresh(std::size_t link) {
  auto& [ends, wires, was_up] = connections_[link];
  const bool up =
      ends[0]->agent_ != nullptr && ends[1]->agent_ != nullptr && platform_.link(link, 0).is_on();
  if (std::exchange(was_up, up) == up) {
    return;
  }
  for (const std::size_t end : {0U, 1U}) {
    wires[end]->cut();
    if (Agent* const agent = ends[end]->agent_) {
      up ? agent->on_link_up(ends[1 - end]->id_) : agent->on_link_down(ends[1 - end]->id_);
    }
  }
}

}  // namespace gridq::sim
