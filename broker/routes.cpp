#include "broker/routes.hpp"

#include <algorithm>

namespace gridq {

void Routes::on_neighbour(AgentId neighbour, bool up) {
  if (!up) {
    // The link may be back before the paths are found again, and then they would look unchanged.
    for (const ResourceState& resource : roster_.resources()) {
      if (resource.reachable && node_.path_to(resource.id)[1] == neighbour) {
        disturbed_.insert(resource.id);
      }
    }
  }
  routes_stale_ = true;
  find_paths_.ring_soon();
}

void Routes::on_advert(const Advert& advert) {
  if (!topology_.learn(advert)) {
    return;
  }
  if (advert.role == Role::resource) {
    ResourceState& resource = roster_.named(advert.name);
    resource.incarnation = advert.incarnation;
    resource.leaves = node_.now() + advert.time_left;
    roster_.set_capacity(resource, advert.capacity);
    disturbed_.insert(resource.id);  // A link of its own may have come up.
  }
  // A router that comes back as a resource leads nowhere any more.
  routes_stale_ = routes_stale_ || advert.role != Role::resource || advert.incarnation > 1;
  find_paths_.ring_soon();
}

void Routes::forget(ResourceState& resource) {
  topology_.forget(resource.id);
  resource.incarnation = 0;
  resource.silent = false;
  update_path(resource);
  roster_.note_change();
}

void Routes::update_path(ResourceState& resource) {
  static const Path none;
  const auto route = routes_.find(resource.id);
  const Path& path = resource.incarnation == 0 || route == routes_.end() ? none : route->second;
  if (path != node_.path_to(resource.id) || disturbed_.contains(resource.id)) {
    resource.reachable = !path.empty();
    node_.set_path(resource.id, path);
    leases_.on_rerouted(resource);
  }
}

void Routes::find_paths() {
  std::vector<ResourceState*> resources;
  if (std::exchange(routes_stale_, false)) {
    routes_ = paths();
    for (ResourceState& resource : roster_.resources()) {
      resources.push_back(&resource);
    }
  } else {
    for (const AgentId resource : disturbed_) {
      resources.push_back(roster_.find(resource));
    }
    std::ranges::sort(resources, {}, &ResourceState::index);
  }
  for (ResourceState* resource : resources) {
    update_path(*resource);
  }
  disturbed_.clear();
  roster_.note_change();
  on_change_();
}

std::string Routes::trouble_of(AgentId agent) const {
  if (agent == node_.id()) {
    return node_.trouble();
  }
  const auto advert = topology_.adverts().find(agent);
  return advert == topology_.adverts().end() ? "" : advert->second.trouble;
}

std::vector<AgentId> Routes::neighbours_of(AgentId agent) const {
  if (agent == node_.id()) {
    return node_.neighbours();
  }
  const auto advert = topology_.adverts().find(agent);
  return advert == topology_.adverts().end() ? std::vector<AgentId>{} : advert->second.neighbours;
}

}  // namespace gridq
