#include "broker/placement/table.hpp"

#include "agents/learning/q_lambda.hpp"
#include "agents/learning/smart.hpp"
#include "broker/placement/classified.hpp"
#include "broker/placement/estimate.hpp"
#include "broker/placement/exp_average.hpp"
#include "broker/placement/first_come.hpp"
#include "broker/placement/from_zero.hpp"
#include "broker/placement/least_outstanding.hpp"
#include "broker/placement/peak_ewma.hpp"
#include "broker/placement/round_robin.hpp"
#include "broker/placement/two_choices.hpp"
#include "broker/placement/uniform.hpp"

namespace gridq {
namespace {

template <class Policy>
std::unique_ptr<Placement> heuristic(const PlacementContext& context) {
  return std::make_unique<Policy>(context);
}

template <classify::Model Kind>
std::unique_ptr<Placement> classified(const PlacementContext& context) {
  return std::make_unique<Classified>(context, Kind);
}

template <FirstCome::Backfilling Kind>
std::unique_ptr<Placement> first_come(const PlacementContext& /*context*/) {
  return std::make_unique<FirstCome>(Kind);
}

template <class Rule>
std::unique_ptr<Placement> learned(const PlacementContext& context) {
  const LearnerSettings settings = context.settings.policy.learner_in_force();
  if (!settings.prior) {
    return std::make_unique<PlacementFromZero>(
        context, make_learner<Rule>(settings, PlainTable::beta, context.random));
  }
  return std::make_unique<EstimatePlacement>(
      context, make_learner<Rule>(settings, EstimatePlacement::beta, context.random), true);
}

std::unique_ptr<Placement> estimate(const PlacementContext& context) {
  PolicySettings policy = context.settings.policy;
  policy.frozen = true;
  return std::make_unique<EstimatePlacement>(
      context,
      make_learner<Smart>(policy.learner_in_force(), EstimatePlacement::beta, context.random),
      false);
}

}  // namespace

PlacementTable built_in_placements() {
  return {{
      {"smart", learned<Smart>},
      {"q-lambda", learned<QLambda>},
      {"estimate", estimate},
      {"round-robin", heuristic<RoundRobin>},
      {"random", heuristic<Uniform>},
      {"exp-average", heuristic<ExpAverage>},
      {"least-outstanding", heuristic<LeastOutstanding>},
      {"two-choices", heuristic<TwoChoices>},
      {"peak-ewma", heuristic<PeakEwma>},
      {"least-load", heuristic<LeastLoad>},
      {"mlp", classified<classify::Model::mlp>},
      {"svm", classified<classify::Model::svm>},
      {"fcfs", first_come<FirstCome::Backfilling::none>},
      {"easy", first_come<FirstCome::Backfilling::easy>},
  }};
}

}  // namespace gridq
