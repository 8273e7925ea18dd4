// What one resource has free at each time to come, as tasks are booked on it.
#pragma once

#include <vector>

#include "messages/quantity.hpp"

namespace gridq {

struct Amounts {
  double cores = 0;
  double memory = 0;
  double gpus = 0;

  bool operator==(const Amounts&) const = default;
  Amounts operator*(double factor) const {
    return {cores * factor, memory * factor, gpus * factor};
  }
  /// How many whole tasks with these needs it holds.
  double holds(const Amounts& needs) const;
};

/// Its times count from the present.
class Skyline {
 public:
  struct Gap {
    Duration start = forever;
    /// So many tasks fit side by side, for so long.
    double slots = 0;
    Duration lasts;
  };

  explicit Skyline(const Amounts& all) : steps_{{{}, all}} {}

  /// The first from `ready` on that is long enough.
  Gap gap_for(const Amounts& needs, Duration ready, Duration length) const;
  void book(const Amounts& needs, Duration from, Duration to);
  /// Gives cores to a task that can pause, whenever they are free between the two times, and takes
  /// that off its `work`. Returns when it last had them.
  Duration fill(double cores, Duration from, Duration until, Duration& work);
  /// When it would be through with what is booked, if all its `cores` shared that.
  Duration mean_level(double cores) const;
  std::size_t size() const { return steps_.size(); }

 private:
  struct Step {
    Duration from;
    Amounts free;
  };

  std::size_t step_at(Duration time) const;
  std::size_t split_at(Duration time);
  Duration end_of(std::size_t step) const {
    return step + 1 < steps_.size() ? steps_[step + 1].from : forever;
  }

  std::vector<Step> steps_;
};

}  // namespace gridq
