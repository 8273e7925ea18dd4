#include "services/training/learner.hpp"

#include <algorithm>

namespace gridq::services {
namespace {

constexpr std::size_t considered_per_pass = 24;
constexpr std::size_t most_experiences = 500'000;
constexpr std::size_t minibatch = 128;
/// How many experiences are replayed for each new one.
constexpr std::size_t replays = 6;
/// The step shrinks along with the exploration, so that the last episodes only refine.
constexpr double least_rate = 1e-4;
constexpr double greatest_rate = 5e-3;
/// At the end of an episode, attempts with fewer readings since are dropped.
constexpr std::size_t shortest_hindsight = Model::horizon / 4;
constexpr unsigned tries_to_explore = 20;

}  // namespace

Learner::Stay Learner::stay_of(const Layout& layout, std::size_t tenant, std::size_t node) {
  Stay stay{features_on(layout, tenant, node), layout.nodes()[node].capacity,
            layout.tenants()[tenant].replica->id};
  for (const std::size_t other : layout.nodes()[node].tenants) {
    if (other != tenant) {
      stay.others.push_back(layout.tenants()[other].replica->id);
    }
  }
  return stay;
}

void Learner::note(const Layout& layout, const Move& move, std::optional<double> price) {
  open_.push_back({analyzer_.round(),
                   stay_of(layout, move.tenant, layout.tenants()[move.tenant].node),
                   stay_of(layout, move.tenant, move.to), price});
}

void Learner::observe(const Layout& layout) {
  judge_older_than(Model::horizon);
  for (std::size_t i = 0; i < considered_per_pass && !layout.tenants().empty(); ++i) {
    const std::size_t tenant = random_.below(layout.tenants().size());
    const std::size_t to = random_.below(layout.nodes().size());
    if (layout.tenants()[tenant].movable && layout.nodes()[to].host->usable) {
      note(layout, {tenant, to}, std::nullopt);
    }
  }
}

std::optional<Move> Learner::choose(const Layout& layout, bool is_first) {
  const bool explores = is_first && !layout.tenants().empty() && random_.chance(exploration_);
  for (unsigned i = 0; explores && i < tries_to_explore; ++i) {
    const Move move{random_.below(layout.tenants().size()), random_.below(layout.nodes().size())};
    if (layout.is_possible(move.tenant, move.to)) {
      return move;
    }
  }
  return best_move(model_, layout);
}

void Learner::on_move(const Layout& layout, const Move& move) {
  note(layout, move, price_of_moving(layout.tenants()[move.tenant]));
}

/// In cores: the discounted mean of what the replica added to the node's shortage.
std::optional<double> Learner::harm_of(const Stay& stay, std::size_t readings) const {
  const auto series_of = [&](ReplicaId replica) {
    const Series* const series = analyzer_.demand_of(replica);
    return series != nullptr && series->size() >= readings ? series : nullptr;
  };
  const Series* const own = series_of(stay.replica);
  std::vector<const Series*> others(stay.others.size());
  std::ranges::transform(stay.others, others.begin(), series_of);
  if (own == nullptr || std::ranges::count(others, nullptr) > 0) {
    return std::nullopt;
  }
  double harm = 0;
  double weights = 0;
  // Nothing has changed yet in the first readings, since a move takes time.
  for (std::size_t age = 0; age + Series::recent_span < readings; ++age) {
    Use rest;
    for (const Series* other : others) {
      rest = rest + other->at(age);
    }
    const double added =
        shortage(rest + own->at(age), stay.capacity) - shortage(rest, stay.capacity);
    harm = harm * Model::discount + added;
    weights = weights * Model::discount + 1;
  }
  return harm / weights;
}

void Learner::judge_older_than(std::size_t readings) {
  for (; !open_.empty() && open_.front().round + readings <= analyzer_.round(); open_.pop_front()) {
    const Attempt& attempt = open_.front();
    const std::size_t since = analyzer_.round() - attempt.round;
    const std::optional<double> before = harm_of(attempt.before, since);
    const std::optional<double> after = harm_of(attempt.after, since);
    if (!before || !after) {
      continue;
    }
    store({attempt.before.features, *before / attempt.before.capacity.cpu});
    store({attempt.after.features, *after / attempt.after.capacity.cpu});
    if (attempt.price) {
      rewards_ += *before - *after - *attempt.price;
      ++rewarded_;
    }
  }
}

void Learner::store(const Experience& experience) {
  ++unlearned_;
  if (memory_.size() < most_experiences) {
    memory_.push_back(experience);
  } else {
    memory_[random_.below(memory_.size())] = experience;
  }
}

ReschedulerTrained Learner::end_episode() {
  judge_older_than(shortest_hindsight);
  open_.clear();
  const std::size_t steps = std::exchange(unlearned_, 0) * replays / minibatch;
  for (std::size_t step = 0; step < steps; ++step) {
    models::Rows features{Model::feature_count};
    std::vector<double> harms;
    for (std::size_t i = 0; i < minibatch; ++i) {
      const Experience& experience = memory_[random_.below(memory_.size())];
      features.add(experience.features);
      harms.push_back(experience.harm);
    }
    model_.fit(features, harms, least_rate + greatest_rate * exploration_);
  }
  const std::uint64_t attempts = std::exchange(rewarded_, 0);
  const double rewards = std::exchange(rewards_, 0);
  return {attempts, attempts > 0 ? rewards / static_cast<double>(attempts) : 0, model_.save()};
}

}  // namespace gridq::services
