#include "agents/sharing/urgent.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "agents/sharing/fixed.hpp"

namespace gridq {
namespace {

struct Variant {
  const char* name;
  /// Favour the class with the shortest service, in place of the one with the earliest deadline.
  bool quickest_first;
  double prior;
};

/// The prior keeps the second tactic untried until the first is missing many deadlines.
constexpr std::array tactics{Variant{"earliest first", false, 0},
                             Variant{"quickest first", true, -0.05}};

constexpr double favoured_weight = 95;
constexpr double other_weight = 5;
/// The floor that lets a demoted job finish, however busy the others are.
constexpr double demoted_weight = 3;

bool has_deadlines(const ClassLoad& load) { return load.earliest_deadline < never; }

Feature crowding(std::size_t jobs, double servers) {
  const double per_server = static_cast<double>(jobs) / servers;
  return per_server <= 1 ? 0 : (per_server <= 3 ? 1 : 2);
}

/// The crowding of the quickest class, and of all the others together.
Feature state_of(const Load& load) {
  const auto quickest = std::ranges::min_element(load.classes, {}, [](const ClassLoad& one) {
    return one.service > Duration{} ? one.service : forever;
  });
  std::size_t others = 0;
  for (const ClassLoad& one : load.classes) {
    others += &one != &*quickest && has_deadlines(one) ? one.jobs : 0;
  }
  return 3 * crowding(quickest->jobs, load.servers) + crowding(others, load.servers);
}

constexpr std::array crowding_names{"up to 1", "up to 3", "over 3"};
constexpr Feature features = crowding_names.size() * crowding_names.size() * tactics.size();

std::string name_of(Feature feature) {
  const std::size_t state = feature / tactics.size();
  return fmt::format("{} quick, {} other: {}", crowding_names[state / crowding_names.size()],
                     crowding_names[state % crowding_names.size()],
                     tactics[feature % tactics.size()].name);
}

}  // namespace

UrgentSharing::UrgentSharing(const SharingContext& context, std::optional<Learner> learner)
    : learner_(std::move(learner)), reward_delay_(context.settings.lease) {
  if (context.allocation == Allocation::reservation) {
    reserves_ = configured_shares(context);
  }
}

void UrgentSharing::apportion(const Load& load, Shares& shares) {
  if (reserves_) {
    shares = *reserves_;
    return;
  }
  const auto rank = [&](const ClassLoad& one) {
    const bool by_service = tactics[tactic_].quickest_first && has_deadlines(one);
    return by_service ? one.service.value() : one.earliest_deadline.seconds();
  };
  const auto favoured = std::ranges::min_element(load.classes, {}, rank);
  std::ranges::fill(shares, other_weight);
  shares.back() = demoted_weight;
  if (has_deadlines(*favoured)) {
    shares[static_cast<std::size_t>(favoured - load.classes.begin())] = favoured_weight;
  }
}

bool UrgentSharing::demotes(Duration time_left, Duration service_left) const {
  return time_left < service_left;
}

std::optional<Tactic> UrgentSharing::tactic() const {
  const Variant& variant = tactics[tactic_];
  return reserves_ ? std::nullopt : std::optional{Tactic{variant.quickest_first}};
}

void UrgentSharing::on_departure(Ticket ticket, Time deadline, const Load& load, Time now) {
  if (!learner_) {
    return;
  }
  if (deadline == never) {
    learner_->expect(ticket, now + reward_delay_);
    return;
  }
  if (now < deadline) {
    learner_->expect(ticket, deadline + reward_delay_);
  }
  const auto first = static_cast<Feature>(state_of(load) * tactics.size());
  std::vector<Action> actions;
  actions.reserve(tactics.size());
  for (Feature i = 0; i < tactics.size(); ++i) {
    actions.emplace_back(tactics[i].prior, std::initializer_list<Feature>{first + i});
  }
  tactic_ = learner_->decide(std::move(actions), now);
}

void UrgentSharing::on_reward(Ticket ticket, bool met, bool present) {
  if (learner_ && !met && !learner_->miss(ticket) && present) {
    learner_->pay_latest(spent_by_failure);
  }
}

void UrgentSharing::on_grade(Ticket ticket, double spent) {
  if (learner_) {
    learner_->pay(ticket, spent);
  }
}

void UrgentSharing::save(LearnedTable& table) const {
  for (Feature feature = 0; learner_ && feature < features; ++feature) {
    learner_->save(feature, name_of(feature), table);
  }
}

void UrgentSharing::load(const LearnedTable& table) {
  for (Feature feature = 0; learner_ && feature < features; ++feature) {
    learner_->load(feature, name_of(feature), table);
  }
}

}  // namespace gridq
