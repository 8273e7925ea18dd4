#include "tests/faults/pool_storm.hpp"

#include <fmt/format.h>

#include "tests/support/fake/fake_supply.hpp"

namespace gridq::testing {
namespace {

/// So a core-second costs 1.
constexpr double storm_price = 3600;

PoolSettings draw_pool(Random& random) {
  return {.name = "pool",
          .capacity = {.cores = 2, .price = storm_price},
          .max_workers = 1 + static_cast<std::uint32_t>(random.below(3)),
          .max_spend = random.chance(0.6) ? 40 + 300 * random.uniform() : no_budget,
          .idle = 4_s,
          .lifetime = random.chance(0.5) ? 20_s : forever,
          .start_timeout = 10_s,
          .patience = 4_s,
          .stop = "stop"};
}

class PoolStorm : public FakeGrid {
 public:
  PoolStorm(std::uint64_t seed, StormCounts& counts, Defect defect)
      : random_(seed, "pool storm"), counts_(counts) {
    settings.lease = 4_s;
    supply_.emplace(*this, pool_);
    supply_->forgets_records = defect == Defect::forgets_workers;
    supply_->next_fate = [this] {
      using Kind = FakeSupply::Fate::Kind;
      const Kind trouble = random_.chance(0.5) ? Kind::fails : Kind::hangs;
      return FakeSupply::Fate{random_.chance(0.2) ? trouble : Kind::joins,
                              Duration{random_.exponential(1.5)}};
    };
    add_resource("free");
    chain({"broker", "free"});
  }

  void rage() {
    for (int step = 0; step < 30; ++step) {
      if (is_up("broker") && random_.chance(0.3)) {
        submit_one();
      }
      strike();
      run_for(Duration{random_.exponential(random_.chance(0.3) ? 0.01 : 3)});
    }
    restart("broker");
    for (std::uint32_t number = 1; number <= pool_.max_workers; ++number) {
      mend("broker", pool_.worker_name(number));
    }
    run_for(1000_s);
    counts_.workers += supply_->machines().size();
  }

  std::optional<std::string> audit() {
    if (supply_->most_at_once() > pool_.max_workers) {
      return "the pool had too many workers";
    }
    if (supply_->existing() > 0 || broker().pools().has_workers()) {
      return "a worker is left";
    }
    const double counted = broker().pools().all().front().spent;
    if (std::max(supply_->spent(), counted) > pool_.max_spend) {
      return fmt::format("the pool spent {} ({} by its count), past its cap of {}",
                         supply_->spent(), counted, pool_.max_spend);
    }
    for (const auto& [job, budget] : budgets_) {
      if (!store().closed(job)) {
        return fmt::format("job {} never finished", static_cast<std::uint64_t>(job));
      }
      if (true_cost_of(job) > budget + 1e-3) {
        return fmt::format("job {} cost {}, past its budget of {}", static_cast<std::uint64_t>(job),
                           true_cost_of(job), budget);
      }
    }
    return std::nullopt;
  }

 private:
  double true_cost_of(JobId job) const {
    double cost = 0;
    for (const Execution& run : executions(job)) {
      Duration ran = run.ended - run.started;
      for (const auto& [from, until] : run.pauses) {
        ran -= std::min(until, run.ended) - from;
      }
      cost += run.resource == "free" ? 0 : ran.value();
    }
    return cost;
  }

  void submit_one() {
    const JobTerms terms{.name = fmt::format("program{}", random_.below(2)),
                         .deadline = random_.chance(0.7) ? 5_s + 20_s * random_.uniform() : forever,
                         .tasks = {{1, 1 + static_cast<std::uint32_t>(random_.below(12))}},
                         .budget = random_.chance(0.5) ? 15 * random_.uniform() : no_budget};
    counts_.tasks += terms.tasks.front().size();
    budgets_[submit(terms, {.takes = Duration{0.2 + 4 * random_.uniform()}})] = terms.budget;
  }

  void strike() {
    const double kind = random_.uniform();
    const std::string worker =
        pool_.worker_name(1 + static_cast<std::uint32_t>(random_.below(pool_.max_workers)));
    if (!is_up("broker")) {
      restart("broker");
    } else if (kind < 0.25) {
      ++counts_.crashes;
      crash("broker");
    } else if (kind < 0.35 && supply_->existing() > 0) {
      supply_->take_away(supply_->machines().size() - 1);
    } else if (kind < 0.45) {
      ++counts_.partitions;
      cut("broker", worker);
    } else {
      mend("broker", worker);
    }
  }

  Random random_;
  StormCounts& counts_;
  PoolSettings pool_ = draw_pool(random_);
  std::optional<FakeSupply> supply_;
  std::map<JobId, double> budgets_;
};

}  // namespace

std::optional<std::string> weather_pool_storm(std::uint64_t seed, StormCounts& counts,
                                              Defect defect) {
  try {
    PoolStorm storm{seed, counts, defect};
    storm.rage();
    return storm.audit();
  } catch (const std::logic_error& broken) {
    return broken.what();
  }
}

}  // namespace gridq::testing
