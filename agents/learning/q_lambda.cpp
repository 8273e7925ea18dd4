#include "agents/learning/q_lambda.hpp"

#include <cmath>

namespace gridq {

void QLambda::learn(const Step& step, Values& values) {
  constexpr double faintest_trace = 1e-3;
  if (!step.greedy) {
    traces_.clear();  // What follows an exploring action says nothing about the greedy ones before.
  }
  for (const Feature feature : step.taken.features()) {
    std::erase_if(traces_, [&](const Trace& trace) { return trace.feature == feature; });
    traces_.push_back({feature, 1});
  }
  // γ is the discount over a sojourn of the usual length, so that time counts, and not steps.
  sojourn_.add(step.sojourn.value());
  const double steps = sojourn_.mean() > 0 ? step.sojourn.value() / sojourn_.mean() : 1;
  const double discount = std::pow(settings_.gamma, steps);
  const double error = step.reward + discount * values.best_of(step.next) - values.of(step.taken);
  for (Trace& trace : traces_) {
    values.correct(trace.feature, settings_.alpha, error * trace.strength);
    trace.strength *= discount * settings_.lambda;
  }
  std::erase_if(traces_, [](const Trace& trace) { return trace.strength < faintest_trace; });
}

}  // namespace gridq
