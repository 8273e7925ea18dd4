// A small multilayer perceptron: rectified hidden layers, trained in minibatches with Kingma and
// Ba's Adam. Inputs should be of order one.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/random.hpp"
#include "history/models/rows.hpp"

namespace gridq::models {

class Mlp {
 public:
  enum class Output {
    values,   ///< Linear outputs. The loss is half the squared error.
    classes,  ///< Probabilities, as are the targets. The loss is the cross-entropy.
  };

  struct Training {
    std::size_t epochs = 200;
    std::size_t batch = 32;
    double rate = 1e-3;
    /// Half of this times the squares of the weights, biases aside, is added to the loss.
    double decay = 0;
  };

  /// `widths` counts the inputs, the units of each hidden layer, and the outputs.
  Mlp(std::vector<std::size_t> widths, Output output, Random& random);

  /// One row of outputs for each row of inputs. Many rows at once are much quicker than one by one.
  Rows evaluate(const Rows& inputs) const;

  /// Passes over the samples in shuffled minibatches. Returns the mean loss of the last pass.
  double train(const Rows& inputs, const Rows& targets, const Training& training, Random& random);
  /// One step on one minibatch, for a caller that draws its own. Returns the loss before it.
  double step(const Rows& inputs, const Rows& targets, double rate, double decay = 0);

  struct Gradient {
    double loss = 0;             ///< The mean over the rows.
    std::vector<double> slopes;  ///< By each of `weights`.
  };
  /// A target of `values` that is NaN is left out, so that one output can be taught alone.
  Gradient gradient(const Rows& inputs, const Rows& targets, double decay = 0) const;

  std::span<const std::size_t> widths() const { return widths_; }
  Output output() const { return output_; }
  /// For each layer, its weights input by input, then its biases.
  std::span<const double> weights() const { return weights_; }
  std::span<double> weights() { return weights_; }

  /// One line: `values` or `classes`, the number of widths, the widths and the weights.
  std::string save() const;
  /// Gives back exactly the network that was saved, or throws InputError.
  static Mlp load(std::string_view text);

 private:
  Mlp(std::vector<std::size_t> widths, Output output);

  std::vector<std::size_t> widths_;
  Output output_;
  std::vector<double> weights_;

  // Adam's running means of each slope and of its square, and what is left of their start at zero.
  std::vector<double> mean_slopes_;
  std::vector<double> mean_squares_;
  double slope_bias_ = 1;
  double square_bias_ = 1;
};

}  // namespace gridq::models
