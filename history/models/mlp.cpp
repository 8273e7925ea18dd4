#include "history/models/mlp.hpp"

#include <fmt/format.h>

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "history/models/words.hpp"

namespace gridq::models {
namespace {

// Eigen stores by column, so it sees each of our rows as a column.
using View = Eigen::Map<const Eigen::MatrixXd>;
using Target = Eigen::Map<Eigen::MatrixXd>;

View view_of(const double* values, std::size_t height, std::size_t columns) {
  return {values, static_cast<Eigen::Index>(height), static_cast<Eigen::Index>(columns)};
}

Target target_of(double* values, std::size_t height, std::size_t columns) {
  return {values, static_cast<Eigen::Index>(height), static_cast<Eigen::Index>(columns)};
}

View view_of(const Rows& rows) { return view_of(rows.values().data(), rows.width(), rows.size()); }
Target target_of(Rows& rows) { return target_of(rows.values().data(), rows.width(), rows.size()); }

/// Where one layer stands among all the weights.
struct Layer {
  std::size_t inputs;
  std::size_t units;
  std::size_t start;

  std::size_t biases() const { return start + inputs * units; }
  std::size_t end() const { return biases() + units; }
};

std::vector<Layer> layers_of(std::span<const std::size_t> widths) {
  std::vector<Layer> layers;
  for (std::size_t at = 1; at < widths.size(); ++at) {
    layers.push_back({widths[at - 1], widths[at], layers.empty() ? 0 : layers.back().end()});
  }
  return layers;
}

void softmax(std::span<double> scores) {
  const double highest = *std::ranges::max_element(scores);
  double sum = 0;
  for (double& score : scores) {
    score = std::exp(score - highest);
    sum += score;
  }
  for (double& score : scores) {
    score /= sum;
  }
}

/// The outputs of every layer.
std::vector<Rows> activate(const Mlp& mlp, std::span<const Layer> layers, const Rows& inputs) {
  GRIDQ_CHECK(inputs.width() == mlp.widths().front());
  std::vector<Rows> outputs;
  for (const Layer& layer : layers) {
    Rows sums{layer.units, inputs.size()};
    for (std::size_t row = 0; row < sums.size(); ++row) {
      std::ranges::copy(mlp.weights().subspan(layer.biases(), layer.units), sums[row].begin());
    }
    target_of(sums).noalias() += view_of(&mlp.weights()[layer.start], layer.units, layer.inputs) *
                                 view_of(outputs.empty() ? inputs : outputs.back());
    if (&layer != &layers.back()) {
      for (double& sum : sums.values()) {
        sum = std::max(sum, 0.0);
      }
    } else if (mlp.output() == Mlp::Output::classes) {
      for (std::size_t row = 0; row < sums.size(); ++row) {
        softmax(sums[row]);
      }
    }
    outputs.push_back(std::move(sums));
  }
  return outputs;
}

/// Returns the mean loss, and turns `outputs` into its slope by each sum of the last layer. That
/// slope is the output less the target for both losses.
double turn_into_errors(Rows& outputs, const Rows& targets, Mlp::Output kind) {
  constexpr double least_probability = 1e-300;
  const double share = 1 / static_cast<double>(outputs.size());
  double loss = 0;
  for (std::size_t at = 0; at < targets.values().size(); ++at) {
    double& output = outputs.values()[at];
    const double target = targets.values()[at];
    const double error = std::isnan(target) ? 0 : output - target;
    if (kind == Mlp::Output::values) {
      loss += error * error / 2;
    } else if (target > 0) {
      loss -= target * std::log(std::max(output, least_probability));
    }
    output = error * share;
  }
  return loss * share;
}

}  // namespace

Mlp::Mlp(std::vector<std::size_t> widths, Output output)
    : widths_(std::move(widths)), output_(output) {
  GRIDQ_CHECK(widths_.size() >= 2 && std::ranges::min(widths_) > 0);
}

Mlp::Mlp(std::vector<std::size_t> widths, Output output, Random& random)
    : Mlp(std::move(widths), output) {
  for (const Layer& layer : layers_of(widths_)) {
    // Glorot and Bengio's range keeps the variance about the same from layer to layer.
    const double range = std::sqrt(6 / static_cast<double>(layer.inputs + layer.units));
    while (weights_.size() < layer.end()) {
      weights_.push_back(range * (2 * random.uniform() - 1));
    }
  }
}

Rows Mlp::evaluate(const Rows& inputs) const {
  return std::move(activate(*this, layers_of(widths_), inputs).back());
}

Mlp::Gradient Mlp::gradient(const Rows& inputs, const Rows& targets, double decay) const {
  GRIDQ_CHECK(!inputs.empty() && targets.size() == inputs.size());
  GRIDQ_CHECK(targets.width() == widths_.back());
  const std::vector<Layer> layers = layers_of(widths_);
  std::vector<Rows> outputs = activate(*this, layers, inputs);
  Rows errors = std::move(outputs.back());
  Gradient found{turn_into_errors(errors, targets, output_), std::vector<double>(weights_.size())};

  for (std::size_t at = layers.size(); at-- > 0;) {
    const Layer& layer = layers[at];
    const Rows& fed = at == 0 ? inputs : outputs[at - 1];
    target_of(&found.slopes[layer.start], layer.units, layer.inputs).noalias() +=
        view_of(errors) * view_of(fed).transpose();
    target_of(&found.slopes[layer.biases()], layer.units, 1) = view_of(errors).rowwise().sum();
    for (std::size_t weight = layer.start; decay > 0 && weight < layer.biases(); ++weight) {
      found.loss += decay * weights_[weight] * weights_[weight] / 2;
      found.slopes[weight] += decay * weights_[weight];
    }
    if (at > 0) {
      Rows earlier{layer.inputs, inputs.size()};
      target_of(earlier).noalias() +=
          view_of(&weights_[layer.start], layer.units, layer.inputs).transpose() * view_of(errors);
      std::ranges::transform(earlier.values(), fed.values(), earlier.values().begin(),
                             [](double error, double output) { return output > 0 ? error : 0; });
      errors = std::move(earlier);
    }
  }
  return found;
}

double Mlp::step(const Rows& inputs, const Rows& targets, double rate, double decay) {
  constexpr double slope_memory = 0.9;
  constexpr double square_memory = 0.999;
  constexpr double least_divisor = 1e-8;
  // A dead unit's means would sink into denormal numbers, which are many times slower.
  constexpr double negligible = 1e-100;
  const Gradient found = gradient(inputs, targets, decay);
  mean_slopes_.resize(weights_.size());
  mean_squares_.resize(weights_.size());
  slope_bias_ *= slope_memory;
  square_bias_ *= square_memory;
  const double stride = rate * std::sqrt(1 - square_bias_) / (1 - slope_bias_);
  for (std::size_t at = 0; at < weights_.size(); ++at) {
    const double slope = found.slopes[at];
    double& mean = mean_slopes_[at];
    double& square = mean_squares_[at];
    mean += (1 - slope_memory) * (slope - mean);
    square = std::max(square + (1 - square_memory) * (slope * slope - square), negligible);
    if (std::abs(mean) < negligible) {
      mean = 0;
    }
    weights_[at] -= stride * mean / (std::sqrt(square) + least_divisor);
  }
  return found.loss;
}

double Mlp::train(const Rows& inputs, const Rows& targets, const Training& training,
                  Random& random) {
  GRIDQ_CHECK(!inputs.empty() && targets.size() == inputs.size() && training.batch > 0);
  std::vector<std::size_t> order(inputs.size());
  std::iota(order.begin(), order.end(), 0);
  Rows batch_inputs{inputs.width()};
  Rows batch_targets{targets.width()};
  double loss = 0;
  for (std::size_t epoch = 0; epoch < training.epochs; ++epoch) {
    loss = 0;
    for (std::size_t at = 0; at < order.size(); ++at) {
      std::swap(order[at], order[at + random.below(order.size() - at)]);
      batch_inputs.add(inputs[order[at]]);
      batch_targets.add(targets[order[at]]);
      if (batch_inputs.size() == training.batch || at + 1 == order.size()) {
        loss += step(batch_inputs, batch_targets, training.rate, training.decay) *
                static_cast<double>(batch_inputs.size());
        batch_inputs.clear();
        batch_targets.clear();
      }
    }
  }
  return loss / static_cast<double>(order.size());
}

std::string Mlp::save() const {
  return fmt::format("{} {} {} {}", output_ == Output::values ? "values" : "classes",
                     widths_.size(), fmt::join(widths_, " "), fmt::join(weights_, " "));
}

Mlp Mlp::load(std::string_view text) {
  constexpr std::size_t most_layers = 16;
  constexpr std::size_t most_units = 100'000;
  Words words{text};
  const std::string_view output = words.word();
  if (output != "values" && output != "classes") {
    throw InputError("a saved network starts with 'values' or 'classes'");
  }
  std::vector<std::size_t> widths(words.count(2, most_layers));
  for (std::size_t& width : widths) {
    width = words.count(1, most_units);
  }
  Mlp mlp{std::move(widths), output == "values" ? Output::values : Output::classes};
  mlp.weights_ = words.numbers(layers_of(mlp.widths_).back().end());
  words.expect_end();
  return mlp;
}

}  // namespace gridq::models
