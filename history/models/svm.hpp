// A support vector classifier with a Gaussian kernel. LIBSVM trains and evaluates it.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "history/models/rows.hpp"

namespace gridq::models {

class Svm {
 public:
  struct Training {
    /// Of a sample on the wrong side of the margin.
    double cost = 1;
    /// The kernel is exp(-gamma × squared distance).
    double gamma = 1;
  };

  /// Each row has a label below `classes`.
  Svm(const Rows& inputs, std::span<const std::size_t> labels, std::size_t classes,
      const Training& training);

  /// For each class, how many of its duels with the others it wins.
  std::vector<double> votes(std::span<const double> input) const;

  std::size_t inputs() const;
  std::size_t classes() const;

  /// One line of numbers.
  std::string save() const;
  /// Gives back exactly the classifier that was saved, or throws InputError.
  static Svm load(std::string_view text);

 private:
  struct Model;

  explicit Svm(std::shared_ptr<const Model> model) : model_(std::move(model)) {}

  std::shared_ptr<const Model> model_;
};

}  // namespace gridq::models
