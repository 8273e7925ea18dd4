// The SimGrid engine, hosts and links of a run: those of a platform file, or else those that the
// config describes. A process can have only one.
#pragma once

#include <simgrid/forward.h>

#include <array>
#include <map>

#include "agents/config/grid_config.hpp"
#include "sim/platform/platform_file.hpp"

namespace gridq::sim {

/// With network settings under which a transfer takes exactly latency + size / bandwidth.
simgrid::s4u::Engine& start_engine();
/// Starts the engine too. SimGrid may abort unless the file has passed a survey.
simgrid::s4u::Engine& load_platform(const PlatformFile& file);
/// The link of that name in a platform file, or both ways of a split-duplex one.
std::vector<simgrid::s4u::Link*> links_named(const std::string& name);

/// The way from an agent to its neighbour.
struct Route {
  simgrid::s4u::Host* from = nullptr;
  simgrid::s4u::Host* to = nullptr;
  std::vector<simgrid::s4u::Link*> links;
};

/// Agents and links are named by their positions in the config.
class Platform {
 public:
  /// Throws an InputError if `file` has no route between two neighbours.
  Platform(const GridConfig& config, const PlatformFile* file);

  simgrid::s4u::Engine& engine() const { return engine_; }
  /// If not, each route is one link that no other has.
  bool from_file() const { return from_file_; }
  simgrid::s4u::Host& host(std::size_t agent) const { return *hosts_[agent]; }
  const Route& route(std::size_t link, std::size_t from_end) const {
    return routes_[link][from_end];
  }
  /// A host outside the grid that never fails.
  simgrid::s4u::Host& backstage() const { return *backstage_; }

  /// Sends a byte over each route, to see whether SimGrid aborts. No run can follow.
  void try_routes() const;

  /// A host is on while any agent runs on it.
  void set_running(std::size_t agent, bool running);
  /// To its configured speed, or one that an event names.
  void set_speed(std::size_t agent, Speed speed);
  /// The share of that speed which a profile leaves it.
  void set_availability(std::size_t agent, double share);
  void set_bandwidth(std::size_t link, Bandwidth bandwidth) const;

 private:
  struct Scale {
    double by_event = 1;
    double by_profile = 1;
  };

  void build(const GridConfig& config);
  void find_routes(const GridConfig& config);
  void apply_scale(std::size_t agent);

  simgrid::s4u::Engine& engine_;
  bool from_file_;
  std::vector<simgrid::s4u::Host*> hosts_;
  std::vector<std::array<Route, 2>> routes_;
  simgrid::s4u::Host* backstage_ = nullptr;
  std::map<simgrid::s4u::Host*, std::size_t> agents_running_;
  std::map<std::size_t, Scale> scales_;
  std::uint64_t scalings_ = 0;
};

}  // namespace gridq::sim
