#include "broker/forecast/calibration.hpp"

#include <algorithm>
#include <cmath>

namespace gridq {
namespace {

constexpr std::size_t surprises_kept = 200;
/// Quantiles of the normal distribution, which stand in until real surprises outnumber them.
constexpr std::array normal_surprises{-1.64, -1.28, -0.84, -0.52, -0.25, -0.1, 0.0,
                                      0.1,   0.25,  0.52,  0.84,  1.28,  1.64};
/// No interval reaches further from its forecast than e to this power.
constexpr double widest_interval = 5;
constexpr Duration shortest_judged{1e-3};

double quantile_of(std::vector<double>& values, double share) {
  const auto nth = values.begin() + std::lround(share * static_cast<double>(values.size() - 1));
  std::ranges::nth_element(values, nth);
  return *nth;
}

}  // namespace

void ForecastScore::add(const ForecastScore& other) {
  judged += other.judged;
  held += other.held;
  std::ranges::transform(errors, other.errors, errors.begin(), std::plus{});
}

double ForecastScore::median_error() const {
  std::size_t thousandths = 0;
  for (std::uint64_t seen = errors[0]; 2 * seen < judged;) {
    seen += errors[++thousandths];
  }
  return static_cast<double>(thousandths) / 1000;
}

Calibration::Calibration() {
  for (Surprises& surprises : by_kind_) {
    surprises.latest = {normal_surprises.begin(), normal_surprises.end()};
    surprises.sort();
  }
}

void Calibration::Surprises::add(double surprise) {
  latest.push_back(surprise);
  if (latest.size() > surprises_kept) {
    latest.pop_front();
  }
  if (++unsorted * 20 > latest.size()) {
    sort();
  }
}

void Calibration::Surprises::sort() {
  constexpr double outside = (1 - EndForecast::confidence) / 2;
  std::vector<double> all{latest.begin(), latest.end()};
  // Where most forecasts err to one side, the other's share of the misses goes to that side too.
  const double below =
      static_cast<double>(std::ranges::count_if(all, [](double one) { return one < 0; })) /
      static_cast<double>(all.size());
  const double first = std::clamp(outside, below - EndForecast::confidence, below);
  low = std::min(quantile_of(all, first), 0.0);
  high = std::max(quantile_of(all, std::min(first + EndForecast::confidence, 1.0)), 0.0);
  unsorted = 0;
}

std::pair<Duration, Duration> Calibration::interval_of(const Guess& guess) const {
  const Surprises& surprises = by_kind_.at(guess.kind);
  return {guess.end * std::exp(std::max(surprises.low * guess.doubt, -widest_interval)),
          guess.end * std::exp(std::min(surprises.high * guess.doubt, widest_interval))};
}

void Calibration::expect(JobId job, const Guess& guess, Time now) {
  promises_.try_emplace(job, Promise{guess, now, interval_of(guess)});
}

void Calibration::on_closed(JobId job, bool succeeded, Time now) {
  const auto promised = promises_.extract(job);
  if (!promised || !succeeded) {
    return;
  }
  const auto& [guess, made, interval] = promised.mapped();
  const Duration took = std::max(now - made, shortest_judged);
  by_kind_.at(guess.kind).add(std::log(took / std::max(guess.end, shortest_judged)) / guess.doubt);
  ++score_.judged;
  score_.held += interval.first <= took && took <= interval.second ? 1 : 0;
  const double thousandths = std::round(1000 * std::abs(guess.end / took - 1));
  ++score_.errors[static_cast<std::size_t>(
      std::min(thousandths, static_cast<double>(score_.errors.size() - 1)))];
}

}  // namespace gridq
