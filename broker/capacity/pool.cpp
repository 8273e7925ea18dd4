#include "broker/capacity/pool.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/units.hpp"

namespace gridq {
namespace {

/// In units of `patience`. One is for a worker to notice that its broker is gone, a half for what
/// the journal had not heard yet, and a half for the stop.
constexpr double kept_in_reserve = 2;

}  // namespace

std::uint32_t Pool::count(Worker::Stage stage) const {
  return static_cast<std::uint32_t>(std::ranges::count_if(
      workers, [&](const auto& numbered) { return numbered.second.stage == stage; }));
}

double Pool::spent_by(Time now) const {
  Duration billed;
  for (const auto& [number, worker] : workers) {
    billed += worker.billed(now);
  }
  return spent + settings.cost_of_worker(billed);
}

double Pool::money_left(Time now, std::uint32_t more) const {
  const double exposed = static_cast<double>(workers.size() + more) * kept_in_reserve;
  return settings.max_spend - spent_by(now) - settings.cost_of_worker(settings.patience * exposed);
}

std::uint32_t Pool::room(Time now, Duration stay) const {
  const auto present = static_cast<std::uint32_t>(workers.size());
  const std::uint32_t places = drained ? 0 : std::max(settings.max_workers, present) - present;
  if (settings.max_spend == no_budget || settings.capacity.price == 0) {
    return places;
  }
  const double run =
      settings.cost_of_worker(stay + Duration{1} + (settings.is_slurm ? Duration{} : delay));
  const double each = run + money_left(now) - money_left(now, 1);
  return static_cast<std::uint32_t>(
      std::clamp(std::floor((money_left(now) - run * present) / each), 0.0, 1.0 * places));
}

PoolRecord Pool::record(Time now) const {
  PoolRecord record{.name = settings.name,
                    .spent = spent,
                    .deliveries = deliveries,
                    .delay = delay,
                    .delay_deviation = delay_deviation,
                    .drained = drained,
                    .is_slurm = settings.is_slurm,
                    .stop = settings.stop,
                    .machines = settings.machines,
                    .price = settings.capacity.price,
                    .cores = settings.capacity.cores};
  for (const auto& [number, worker] : workers) {
    record.workers.push_back(
        {number, worker.token, worker.stage, now - worker.asked, worker.billed(now)});
  }
  return record;
}

PoolStatus Pool::status(Time now) const {
  std::string remark = problem;
  if (drained) {
    remark = "it is drained";
  } else if (settings.max_workers == 0) {
    remark = problem.empty() ? "it is gone from the config" : problem;
  } else if (workers.empty() && room(now, {}) == 0) {
    remark = fmt::format(
        "its max_spend leaves too little for a worker, which needs {} in reserve; raise that, "
        "or lower its patience",
        money_text(money_left(now) - money_left(now, 1)));
  } else if (rests_until > now) {
    remark += fmt::format("; the next try is in {:.0f}s", std::ceil((rests_until - now).value()));
  }
  return {.name = settings.name,
          .starting = count(Worker::Stage::starting),
          .running = count(Worker::Stage::running),
          .stopping = count(Worker::Stage::stopping),
          .max_workers = settings.max_workers,
          .price = settings.capacity.price,
          .spent = spent_by(now),
          .max_spend = settings.max_spend,
          .delay = delay,
          .remark = std::move(remark)};
}

}  // namespace gridq
