#include "history/prediction/curve.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include "base/errors.hpp"

namespace gridq::prediction {
namespace {

using Coefficients = std::array<double, Curve::highest_degree + 1>;

/// Keeps the logarithm and the weight of an instant job finite.
constexpr double least_time = 1e-6;
/// A higher degree must bring the cross-validated error down to this share.
constexpr double worth_a_degree = 0.9;

double value_at(const Coefficients& coefficients, double x) {
  double value = 0;
  for (std::size_t power = coefficients.size(); power-- > 0;) {
    value = value * x + coefficients[power];
  }
  return value;
}

struct Point {
  double x = 0;
  double weight = 0;
  double residual = 0;
  /// How much the point pulls the fit at its own place.
  double leverage = 0;

  /// The residual that it would have in a fit to the other points.
  double left_out() const { return residual / (1 - leverage); }
};

/// The inverse squares of a power law's times. A sample's own time would favour the short ones.
std::vector<double> weights_of(std::span<const Sample> samples, Bytes largest) {
  const auto count = static_cast<double>(samples.size());
  std::vector<double> logs;
  double mean = 0;
  for (const Sample& sample : samples) {
    logs.push_back(std::log(sample.size.real() + largest.real() / 1000 + 1));
    mean += logs.back() / count;
  }
  double squares = 0;
  double products = 0;
  for (std::size_t i = 0; i < samples.size(); ++i) {
    logs[i] -= mean;
    squares += logs[i] * logs[i];
    products += logs[i] * std::log(std::max(samples[i].time.value(), least_time));
  }
  const double exponent = squares > 1e-12 ? std::clamp(products / squares, 0.0, 3.0) : 0;
  for (double& log : logs) {
    log = std::exp(-2 * exponent * log);
  }
  return logs;
}

/// Forsythe's recurrence gives polynomials that are orthogonal over the points, so each degree adds
/// one term and leaves the others as they are.
class GrowingFit {
 public:
  explicit GrowingFit(std::vector<Point> points) : points_(std::move(points)) {}

  /// False if the points cannot tell that term from the earlier ones.
  bool add_term() {
    double norm = 0;
    double moment = 0;
    double projection = 0;
    for (const Point& point : points_) {
      const double value = value_at(term_, point.x);
      norm += point.weight * value * value;
      moment += point.weight * value * value * point.x;
      projection += point.weight * value * point.residual;
    }
    if (!(norm > last_norm_ * 1e-14)) {
      return false;
    }
    for (Point& point : points_) {
      const double value = value_at(term_, point.x);
      point.residual -= value * projection / norm;
      point.leverage += point.weight * value * value / norm;
    }
    Coefficients next{};
    for (std::size_t power = 0; power < next.size(); ++power) {
      sum_[power] += term_[power] * projection / norm;
      next[power] = (power > 0 ? term_[power - 1] : 0) - term_[power] * moment / norm -
                    (last_norm_ > 0 ? last_term_[power] * norm / last_norm_ : 0);
    }
    last_term_ = std::exchange(term_, next);
    last_norm_ = norm;
    return true;
  }

  struct Errors {
    double weighted = 0;
    double plain = 0;
  };

  /// Sums of squares; nothing can be said of a fit that some point decides alone.
  Errors left_out_errors() const {
    Errors errors;
    for (const Point& point : points_) {
      if (point.leverage > 1 - 1e-9) {
        return {.weighted = std::numeric_limits<double>::infinity()};
      }
      errors.weighted += point.weight * point.left_out() * point.left_out();
      errors.plain += point.left_out() * point.left_out();
    }
    return errors;
  }

  const Coefficients& sum() const { return sum_; }

 private:
  std::vector<Point> points_;
  Coefficients sum_{};
  Coefficients term_{1};
  Coefficients last_term_{};
  double last_norm_ = 0;
};

}  // namespace

Curve::Curve(std::span<const Sample> samples) {
  GRIDQ_CHECK(!samples.empty());
  smallest_ = std::ranges::min(samples, {}, &Sample::size).size;
  largest_ = std::ranges::max(samples, {}, &Sample::size).size;
  shortest_ = std::ranges::min(samples, {}, &Sample::time).time;
  const auto count = static_cast<double>(samples.size());
  const std::vector<double> weights = weights_of(samples, largest_);
  std::vector<Point> points;
  double mean = 0;
  double rounding = 0;
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const double time = samples[i].time.value();
    points.push_back({position(samples[i].size), weights[i], time});
    mean += time / count;
    rounding += weights[i] * time * time * 1e-16;
  }

  GrowingFit fit{std::move(points)};
  GrowingFit::Errors best;
  for (std::size_t degree = 0; degree <= highest_degree && fit.add_term(); ++degree) {
    const GrowingFit::Errors errors = fit.left_out_errors();
    // With fewer than two samples a coefficient, cross-validation is itself a matter of luck.
    const bool has_samples = samples.size() >= 2 * degree + 1;
    if (degree == 0 ||
        (has_samples && errors.weighted + rounding < best.weighted * worth_a_degree)) {
      best = errors;
      degree_ = degree;
      coefficients_ = fit.sum();
    }
  }

  double variation = 0;
  for (const Sample& sample : samples) {
    variation += (sample.time.value() - mean) * (sample.time.value() - mean);
  }
  r_squared_ = variation > mean * mean * 1e-16 ? 1 - best.plain / variation : 0;
  spread_ = Duration{std::sqrt(best.plain / count)};
}

double Curve::position(Bytes size) const {
  return largest_ > smallest_
             ? 2 * (size.real() - smallest_.real()) / (largest_ - smallest_).real() - 1
             : 0;
}

double Curve::polynomial(double position) const { return value_at(coefficients_, position); }

Duration Curve::at(Bytes size) const {
  const double x = position(size);
  double time = polynomial(x);
  if (x > 1) {
    const double slope = std::max((polynomial(1) - polynomial(-1)) / 2, 0.0);
    time = std::max(time, polynomial(1) + slope * (x - 1));
  }
  const double share_of_smallest = size < smallest_ ? size / smallest_ : 1;
  return std::max({Duration{time}, shortest_ * (share_of_smallest / 2), Duration{}});
}

}  // namespace gridq::prediction
