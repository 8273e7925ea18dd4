#include "router/router.hpp"

namespace gridq {

void Router::on_neighbour(AgentId neighbour, bool up) {
  if (up && role_of(neighbour) != Role::resource) {
    listeners_.insert(neighbour);
    newcomers_.insert(neighbour);
  } else {
    listeners_.erase(neighbour);
  }
  advertise_again();
}

void Router::advertise_again() {
  advert_stale_ = true;
  flood_.ring_soon();
}

void Router::on_message(const Path& /*path*/, Message message) {
  const Advert* const advert = std::get_if<Advert>(&message);
  if (advert != nullptr && agent_id(advert->name) != id() && topology_.learn(*advert)) {
    news_.insert(agent_id(advert->name));
    flood_.ring_soon();
  }
}

void Router::flood() {
  constexpr std::size_t most_batched = 256;
  if (std::exchange(advert_stale_, false)) {
    Advert own = next_advert();
    own.neighbours = neighbours();
    topology_.learn(own);
    news_.insert(id());
  }
  for (const AgentId listener : listeners_) {
    Batch batch;
    const auto add = [&](const Advert& advert) {
      if (batch.messages.size() == most_batched) {
        tell_neighbour(listener, std::exchange(batch, {}));
      }
      batch.messages.emplace_back(advert);
    };
    if (newcomers_.contains(listener)) {
      for (const auto& [origin, advert] : topology_.adverts()) {
        add(advert);
      }
    } else {
      for (const AgentId origin : news_) {
        add(topology_.adverts().at(origin));
      }
    }
    tell_neighbour(listener, batch);
  }
  newcomers_.clear();
  news_.clear();
}

}  // namespace gridq
