#include "planner/batch/study.hpp"

#include <algorithm>
#include <numeric>

namespace gridq::batch {
namespace {

Batch on_speeds(const std::vector<Duration>& work, const std::vector<double>& speeds) {
  Batch batch{speeds.size()};
  for (const Duration time : work) {
    Task& task = batch.tasks.emplace_back();
    for (const double speed : speeds) {
      task.times.push_back(time / speed);
    }
  }
  return batch;
}

void add_run(StudyRow& row, const Schedule& schedule, Duration bound, const Study& study) {
  std::vector<Duration> ends(study.speeds.size());
  for (const Booking& booking : schedule) {
    ends[booking.slot] = booking.end;
  }
  const auto [first, last] = std::ranges::minmax(ends);
  const auto runs = static_cast<double>(study.runs);
  row.makespan += last / runs;
  row.bound += bound / runs;
  row.imbalance += (last - first) / runs;
  row.ratio += last / bound / runs;
}

}  // namespace

std::vector<StudyRow> run_study(const Study& study,
                                const std::function<Schedule(const Batch&)>& solve) {
  std::vector<StudyRow> rows;
  for (const Duration sigma : study.sigmas) {
    for (std::size_t method = 0; method < method_names.size(); ++method) {
      rows.push_back({sigma, static_cast<Method>(method)});
    }
  }
  const double total_speed = std::reduce(study.speeds.begin(), study.speeds.end());
  Random draws{study.seed, "tasks"};
  for (std::size_t run = 0; run < study.runs; ++run) {
    std::vector<Duration> predicted;
    std::vector<double> errors;
    for (std::size_t task = 0; task < study.tasks; ++task) {
      predicted.push_back(study.shortest + (study.longest - study.shortest) * draws.uniform());
      errors.push_back(draws.normal());
    }
    const Random choices{draws.next(), "choices"};
    const Batch batch = on_speeds(predicted, study.speeds);
    const Schedule plan = solve(batch);
    for (StudyRow& row : rows) {
      std::vector<Duration> actual;
      for (std::size_t task = 0; task < study.tasks; ++task) {
        actual.push_back(std::max(study.shortest, predicted[task] + row.sigma * errors[task]));
      }
      const Schedule happened = rehearse(batch, *make_dispatcher(row.method, batch, plan, choices),
                                         on_speeds(actual, study.speeds));
      add_run(row, happened, std::reduce(actual.begin(), actual.end()) / total_speed, study);
    }
  }
  return rows;
}

}  // namespace gridq::batch
