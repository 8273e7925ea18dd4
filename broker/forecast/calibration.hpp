// Makes a forecast's interval hold as often as it claims. A rehearsal knows nothing of the jobs
// that are yet to come, so the widths are learned from how earlier forecasts of the kind came out.
#pragma once

#include <array>
#include <deque>
#include <map>
#include <vector>

#include "messages/watching.hpp"

namespace gridq {

/// How the forecasts that were made at submission have come out.
struct ForecastScore {
  std::uint64_t judged = 0;
  std::uint64_t held = 0;
  /// How many were off by each thousandth of the real time. The last also counts those beyond.
  std::vector<std::uint64_t> errors = std::vector<std::uint64_t>(2000);

  void add(const ForecastScore& other);
  double median_error() const;
};

class Calibration {
 public:
  /// A forecast before it has an interval.
  struct Guess {
    Duration end;
    /// The standard deviation of its logarithm, as far as the rehearsal can tell.
    double doubt = 0;
    /// Those of one kind err alike.
    std::uint8_t kind = 0;
  };

  static constexpr std::size_t kinds = 16;

  Calibration();

  std::pair<Duration, Duration> interval_of(const Guess& guess) const;
  void expect(JobId job, const Guess& guess, Time now);
  void on_closed(JobId job, bool succeeded, Time now);
  const ForecastScore& score() const { return score_; }

 private:
  struct Promise {
    Guess guess;
    Time made;
    std::pair<Duration, Duration> interval;
  };

  /// Errors in units of their doubt.
  struct Surprises {
    std::deque<double> latest;
    double low = 0;
    double high = 0;
    std::size_t unsorted = 0;

    void add(double surprise);
    void sort();
  };

  std::array<Surprises, kinds> by_kind_;
  std::map<JobId, Promise> promises_;
  ForecastScore score_;
};

}  // namespace gridq
