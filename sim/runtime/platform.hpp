// The SimGrid engine, hosts and links that a config describes. A process can have only one.
#pragma once

#include <simgrid/forward.h>

#include <array>

#include "agents/config/grid_config.hpp"

namespace gridq::sim {

/// With network settings under which a transfer takes exactly latency + size / bandwidth.
simgrid::s4u::Engine& start_engine();

class Platform {
 public:
  explicit Platform(const GridConfig& config);

  simgrid::s4u::Engine& engine() const { return engine_; }
  /// By position in the config.
  simgrid::s4u::Host& host(std::size_t agent) const { return *hosts_[agent]; }
  simgrid::s4u::Link& link(std::size_t link, std::size_t from_end) const {
    return *links_[link][from_end];
  }
  /// A host outside the grid that never fails.
  simgrid::s4u::Host& backstage() const { return *backstage_; }

  /// To its configured speed, or one that an event names.
  void set_speed(std::size_t agent, Speed speed) const;
  void set_bandwidth(std::size_t link, Bandwidth bandwidth) const;

 private:
  simgrid::s4u::Engine& engine_;
  std::vector<simgrid::s4u::Host*> hosts_;
  std::vector<std::array<simgrid::s4u::Link*, 2>> links_;
  simgrid::s4u::Host* backstage_ = nullptr;
};

}  // namespace gridq::sim
