#include "broker/routes.hpp"

#include <algorithm>

namespace gridq {

void Routes::on_neighbour(AgentId neighbour, bool up) {
  if (!up) {
    // The link may be back before the paths are found again, and then they would look unchanged.
    for (const Member& member : roster_.members()) {
      if (member.reachable && node_.path_to(member.id)[1] == neighbour) {
        disturbed_.insert(member.id);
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
    Member& member = roster_.named(advert.name);
    member.incarnation = advert.incarnation;
    roster_.set_capacity(member, advert.capacity);
    disturbed_.insert(member.id);  // It advertises only when a link of its own has come up.
  }
  // A router that comes back as a resource leads nowhere any more.
  routes_stale_ = routes_stale_ || advert.role != Role::resource || advert.incarnation > 1;
  find_paths_.ring_soon();
}

void Routes::update_path(Member& member) {
  static const Path none;
  const auto route = routes_.find(member.id);
  const Path& path = member.incarnation == 0 || route == routes_.end() ? none : route->second;
  if (path != node_.path_to(member.id) || disturbed_.contains(member.id)) {
    member.reachable = !path.empty();
    node_.set_path(member.id, path);
    leases_.on_rerouted(member);
  }
}

void Routes::find_paths() {
  std::vector<Member*> members;
  if (std::exchange(routes_stale_, false)) {
    routes_ = paths();
    for (Member& member : roster_.members()) {
      members.push_back(&member);
    }
  } else {
    for (const AgentId resource : disturbed_) {
      members.push_back(roster_.find(resource));
    }
    std::ranges::sort(members, {}, &Member::index);
  }
  for (Member* member : members) {
    update_path(*member);
  }
  disturbed_.clear();
  roster_.note_change();
  on_change_();
}

std::vector<AgentId> Routes::neighbours_of(AgentId agent) const {
  if (agent == node_.id()) {
    return node_.neighbours();
  }
  const auto advert = topology_.adverts().find(agent);
  return advert == topology_.adverts().end() ? std::vector<AgentId>{} : advert->second.neighbours;
}

}  // namespace gridq
