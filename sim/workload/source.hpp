#pragma once

#include <algorithm>
#include <optional>
#include <span>

#include "agents/config/grid_config.hpp"
#include "base/random.hpp"
#include "sim/runtime/program.hpp"
#include "sim/workload/earlier.hpp"

namespace gridq::sim {

struct Arrival {
  Time time;
  /// Counts the arrivals of a run from 1.
  std::uint64_t number = 0;
  /// What a trace calls it, if anything.
  std::string_view id;
  /// The jobs that it comes after are filled in when it arrives, and its sizes by the journal.
  JobTerms terms;
  std::optional<Duration> requested_time;
  Bytes input;
  Program program;
  std::span<const Earlier> after;

  /// Of an array, whose tasks count from 1; else 0.
  std::uint32_t tasks = 0;
  /// Turns a copy of an array's arrival into that of one of its tasks.
  std::function<void(Arrival&)> vary;
  /// Which task such a copy is of.
  std::uint32_t task = 0;

  std::string label() const {
    return (id.empty() ? std::to_string(number) : std::string{id}) +
           (task > 0 ? '.' + std::to_string(task) : "");
  }

  Arrival of_task(std::uint32_t number) const {
    Arrival own = *this;
    own.task = number;
    if (number > 1) {
      own.program.luck = Random{program.luck + number}.next();
      vary(own);
    }
    return own;
  }
};

/// The jobs that one workload sends to one broker, in the order of time.
class Source {
 public:
  virtual ~Source() = default;
  virtual std::optional<Arrival> next() = 0;
};

template <class Q>
Q draw(const Spread<Q>& spread, Random& random) {
  if (spread.cv == 0) {
    return spread.mean;
  }
  constexpr double largest = 1e19;  // A size must fit 64 bits.
  const double amount = std::min(random.lognormal(spread.mean.real(), spread.cv), largest);
  return Q{static_cast<decltype(Q{}.value())>(amount)};
}

/// The parts of a job that every kind of workload draws alike.
inline Arrival draw_arrival(const WorkloadConfig& workload, Time time, Random& random) {
  Arrival arrival{.time = time,
                  .terms = workload.terms,
                  .tasks = workload.tasks,
                  .vary = [](Arrival& /*task*/) {}};
  arrival.input = draw(workload.input, random);
  arrival.program.output = draw(workload.output, random);
  arrival.program.luck = random.next();
  return arrival;
}

}  // namespace gridq::sim
