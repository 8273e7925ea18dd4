#include "agents/learning/q_lambda.hpp"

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
  const double error =
      step.reward + settings_.gamma * values.best_of(step.next) - values.of(step.taken);
  for (Trace& trace : traces_) {
    values.add(trace.feature, settings_.alpha * error * trace.strength);
    trace.strength *= settings_.gamma * settings_.lambda;
  }
  std::erase_if(traces_, [](const Trace& trace) { return trace.strength < faintest_trace; });
}

}  // namespace gridq
