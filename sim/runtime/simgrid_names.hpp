// What SimGrid 3 and 4 spell differently.
#pragma once

#include <simgrid/version.h>
#include <simgrid/s4u.hpp>

namespace gridq::sim {

namespace s4u = simgrid::s4u;

#if SIMGRID_VERSION_MAJOR >= 4

inline s4u::NetZone* make_root_zone() {
  return s4u::Engine::get_instance()->get_netzone_root()->add_netzone_star("grid");
}
inline s4u::Host* add_host(s4u::NetZone& zone, const std::string& name,
                           const std::vector<double>& speeds) {
  return zone.add_host(name, speeds);
}
inline s4u::Link* add_link(s4u::NetZone& zone, const std::string& name, double bandwidth) {
  return zone.add_link(name, bandwidth);
}
inline void add_actor(s4u::Host& host, const std::string& name, const std::function<void()>& code) {
  s4u::Engine::get_instance()->add_actor(name, &host, code);
}

#else

inline s4u::NetZone* make_root_zone() { return s4u::create_star_zone("grid"); }
inline s4u::Host* add_host(s4u::NetZone& zone, const std::string& name,
                           const std::vector<double>& speeds) {
  return zone.create_host(name, speeds);
}
inline s4u::Link* add_link(s4u::NetZone& zone, const std::string& name, double bandwidth) {
  return zone.create_link(name, bandwidth);
}
inline void add_actor(s4u::Host& host, const std::string& name, const std::function<void()>& code) {
  s4u::Actor::create(name, &host, code);
}

#endif

}  // namespace gridq::sim
