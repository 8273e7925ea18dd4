#include "live/broker/money_reasons.hpp"

#include <fmt/format.h>

#include "base/strings.hpp"
#include "base/units.hpp"

namespace gridq::live {
namespace {

struct Market {
  /// Of the resources that fit the job and are not drained.
  bool has_cheapest = false;
  std::string cheapest_down;
  std::string dearer;

  Market(const Broker& broker, const Job& job) {
    const Requirements& requirements = job.view.terms.requirements;
    for (const ResourceState& resource : broker.roster().resources()) {
      if (resource.incarnation == 0 || resource.drained || !satisfies(resource, requirements)) {
        continue;
      }
      if (resource.asking_price() > job.purchase.base_price) {
        dearer = resource.family();
      } else if (!resource.usable()) {
        cheapest_down = resource.name;
      } else {
        has_cheapest = has_cheapest || resource.pool.empty() || job.purchase.fits_pool;
      }
    }
    for (const Pool& pool : broker.pools().all()) {
      if (pool.model.asking_price() > job.purchase.base_price &&
          satisfies(pool.model, requirements)) {
        dearer = pool.model.name;
      }
    }
  }
};

std::string why_no_worker(const Broker& broker, const Job& job) {
  std::vector<std::string> reasons;
  for (const Pool& pool : broker.pools().all()) {
    if (!satisfies(pool.model, job.view.terms.requirements)) {
      continue;
    }
    const PoolStatus status = pool.status(broker.now());
    std::string reason =
        status.starting > 0 ? counted(status.starting, "worker") + " on the way" : status.remark;
    if (reason.empty() && !job.purchase.fits_pool && pool.settings.lifetime < forever) {
      reason = "a task would outlast a worker's " + gridq::to_text(pool.settings.lifetime);
    }
    reasons.push_back(reason.empty() ? status.name : fmt::format("{} ({})", status.name, reason));
  }
  return reasons.empty() ? ""
                         : fmt::format("it waits for a worker of {}", fmt::join(reasons, " or "));
}

}  // namespace

std::string why_unbought(const Broker& broker, const Job& job) {
  if (!broker.dispatcher().grid().has_market) {
    return {};
  }
  const Purchase& purchase = job.purchase;
  const Market market{broker, job};
  if (job.has_budget() && purchase.lacks_money) {
    return fmt::format(
        "it waits for free cores, because the {} that is left of its budget of {:g} pays for "
        "no more; `gridq edit --budget` raises that",
        money_text(std::max(job.money_left(), 0.0)), job.view.terms.budget);
  }
  if (!market.has_cheapest && !market.cheapest_down.empty() && !market.dearer.empty()) {
    return fmt::format(
        "it waits for {0}, which is down, and cheaper than {1}; `gridq drain {0}` "
        "lets it go there",
        market.cheapest_down, market.dearer);
  }
  if (!market.has_cheapest) {
    return why_no_worker(broker, job);
  }
  if (!market.dearer.empty() && purchase.permits.empty() && !job.has_budget()) {
    return fmt::format("it waits for cheaper cores than those of {}, since {}", market.dearer,
                       job.view.due() < never ? "its deadline does not need those"
                                              : "it has no deadline and no --budget");
  }
  return {};
}

}  // namespace gridq::live
