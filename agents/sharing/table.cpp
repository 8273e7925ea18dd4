#include "agents/sharing/table.hpp"

#include "agents/learning/q_lambda.hpp"
#include "agents/learning/smart.hpp"
#include "agents/sharing/fixed.hpp"
#include "agents/sharing/from_zero.hpp"
#include "agents/sharing/levels.hpp"
#include "agents/sharing/urgent.hpp"

namespace gridq {
namespace {

template <class Rule>
std::unique_ptr<Sharing> learned(const SharingContext& context) {
  const LearnerSettings settings = context.settings.policy.learner_in_force();
  if (!settings.prior) {
    return std::make_unique<SharingFromZero>(
        context, make_learner<Rule>(settings, PlainTable::beta, context.random));
  }
  if (context.allocation == Allocation::reservation) {
    return std::make_unique<LearnedLevels>(context);
  }
  return std::make_unique<UrgentSharing>(
      context, make_learner<Rule>(settings, UrgentSharing::beta, context.random));
}

std::unique_ptr<Sharing> urgent(const SharingContext& context) {
  return std::make_unique<UrgentSharing>(context, std::nullopt);
}

template <Sharing::Order order>
std::unique_ptr<Sharing> fixed(const SharingContext& context) {
  return std::make_unique<FixedSharing>(order, configured_shares(context));
}

}  // namespace

SharingTable built_in_sharings() {
  return {{
      {"smart", learned<Smart>},
      {"q-lambda", learned<QLambda>},
      {"urgent", urgent},
      {"static", fixed<Sharing::Order::arrival>},
      {"none", fixed<Sharing::Order::equal>},
  }};
}

}  // namespace gridq
