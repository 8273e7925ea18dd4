// How well the classifiers do on examples that they have not seen.
#pragma once

#include "history/classify/classifiers.hpp"

namespace gridq::classify {

/// Sensitivity and specificity are taken for each resource against all others, and averaged over
/// the resources that are the right answer at least once.
struct Marks {
  double accuracy = 0;
  double sensitivity = 0;
  double specificity = 0;
};

Marks marks_of(std::span<const std::string> answers, std::span<const Example> examples);

struct Assessment {
  std::vector<Example> training;
  std::vector<Example> held_out;
  Classifiers classifiers;
  /// Of always answering the commonest label of the training examples.
  Marks majority;
  Marks mlp;
  Marks svm;
};

/// Fits to a random three quarters, and holds out the rest. There is no objection to the examples.
Assessment fit_and_assess(std::vector<Example> examples, std::uint64_t seed);

}  // namespace gridq::classify
