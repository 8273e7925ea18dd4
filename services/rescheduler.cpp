#include "services/rescheduler.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/units.hpp"
#include "services/rules.hpp"

namespace gridq::services {
namespace {

constexpr Duration hour{3600};

std::string size_text(double bytes) {
  return to_text(Bytes{static_cast<std::uint64_t>(std::max(bytes, 0.0))});
}

std::string describe(const Use& demand, const Use& capacity) {
  return fmt::format("{:.2f} of {:.0f} cores and {} of {}", std::max(demand.cpu, 0.0), capacity.cpu,
                     size_text(demand.memory), size_text(capacity.memory));
}

std::string why_some_stay(const Layout& layout) {
  const auto held = std::ranges::count(layout.tenants(), false, &Layout::Tenant::movable);
  return held == 0 ? ""
                   : fmt::format(
                         "{} of {} replicas cannot move now: they are new, suspended, or cooling "
                         "down from a move",
                         held, layout.tenants().size());
}

}  // namespace

Rescheduler::Rescheduler(Clock& clock, Manager& manager, const Analyzer& analyzer, Random random)
    : clock_(clock),
      manager_(manager),
      analyzer_(analyzer),
      random_(random),
      settings_(default_rescheduling()) {}

void Rescheduler::configure(const Rescheduling& settings) {
  policy_ = make_policy(settings);
  settings_ = settings;
}

std::size_t Rescheduler::budget_of(const Layout& layout) const {
  constexpr std::size_t least = 4;
  return settings_.moves_per_hour > 0 ? settings_.moves_per_hour
                                      : std::max(least, layout.tenants().size() / 4);
}

Rebalanced Rescheduler::pass(Pass kind) {
  if (!policy_) {
    configure(settings_);  // Not before, so that a grid without services reads no model.
  }
  const Time now = clock_.now();
  moves_.erase(moves_.begin(), moves_.upper_bound(now - hour * pace()));
  Layout layout{manager_, analyzer_, now - settings_.cooldown * pace()};
  Learner* const learner = learner_ && kind == Pass::routine ? &*learner_ : nullptr;
  if (learner != nullptr) {
    learner->observe(layout);
  }
  Rebalanced done{settings_.policy, {}, kind == Pass::routine ? "" : why_some_stay(layout)};
  const std::size_t earlier = moves_.size();
  for (std::size_t made = 0;; ++made) {
    if (earlier + made >= budget_of(layout)) {
      done.remark = fmt::format("the budget of {} moves an hour is spent", budget_of(layout));
      return done;
    }
    const std::optional<Move> move =
        learner != nullptr ? learner->choose(layout, made == 0) : policy_->choose(layout);
    if (!move || (learner == nullptr && !layout.allows(move->tenant, move->to))) {
      return done;
    }
    if (kind != Pass::routine) {
      done.moves.push_back(explain(layout, *move));
    }
    if (kind != Pass::dry_run) {
      GRIDQ_CHECK(manager_.move(*layout.tenants()[move->tenant].replica, move->to));
      moves_.insert(now);
    }
    if (learner != nullptr) {
      learner->on_move(layout, *move);
    }
    layout.apply(*move);
  }
}

ReplicaMove Rescheduler::explain(const Layout& layout, const Move& move) const {
  const Layout::Tenant& mover = layout.tenants()[move.tenant];
  const Layout::Node& source = layout.nodes()[mover.node];
  const Layout::Node& target = layout.nodes()[move.to];
  const Series* const given = analyzer_.use_of(mover.node);
  const std::string reason = fmt::format(
      "the replicas on {} want {}, and get {:.2f} cores; this one wants {:.2f} and {}; with it, "
      "those on {} would want {}; {}",
      source.host->name, describe(source.trend.recent, source.capacity),
      given != nullptr ? given->mean(Series::recent_span).cpu : 0, mover.trend.recent.cpu,
      size_text(mover.trend.recent.memory), target.host->name,
      describe(target.trend.recent + mover.trend.recent, target.capacity), policy_->justify(move));
  return {mover.replica->spec->name, mover.replica->number, source.host->name, target.host->name,
          reason};
}

ReschedulerTrained Rescheduler::train(const TrainRescheduler& request) {
  if (!learner_) {
    learner_.emplace(Model::load(settings_.model), analyzer_, Random{random_.next()});
  }
  ReschedulerTrained learned = learner_->end_episode();
  learner_->set_exploration(request.exploration);
  training_interval_ = request.interval;
  if (request.last) {
    stop_learning();
  }
  return learned;
}

void Rescheduler::stop_learning() {
  if (learner_) {
    learner_.reset();
    training_interval_.reset();
    moves_.clear();
  }
}

}  // namespace gridq::services
