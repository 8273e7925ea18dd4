#include "broker/dispatch/means.hpp"

#include <algorithm>
#include <cmath>

namespace gridq {
namespace {

/// A task that was cut off is taken to need so many times what it had.
constexpr double after_cut_off = 1.2;
/// An allowance covers so many times what a task seldom exceeds, since a cut-off wastes it all.
constexpr double allowance_margin = 1.25;
/// A program without a history is funded for so many times its longest run so far.
constexpr double unknown_growth = 8;

double seldom_exceeded(const Forecast& forecast) {
  return std::min(std::exp(2 * forecast.spread), 2.0);
}

double cost_on(const ResourceView& resource, const Job& job, Duration time) {
  return cost_of(std::min(time, job.view.terms.time_limit) * job.view.needs().cpus,
                 resource.capacity.price);
}

double funds_needed(const Job& job, const Outlook& task, const ResourceView& resource) {
  const Forecast& forecast = task.forecast();
  const Duration time =
      forecast.known ? task.estimate_at(resource).cpu * seldom_exceeded(forecast)
                     : std::max(job.purchase.least_length * unknown_growth, forecast.typical);
  return cost_on(resource, job, std::max({time, job.longest_restarted * 2, turnaround}));
}

auto permit_for(auto& permits, const ResourceView& resource) {
  return std::ranges::find_if(permits, [&](const Purchase::Permit& permit) {
    return permit.tasks > 0 && std::ranges::binary_search(permit.families, resource.family_id());
  });
}

void keep_if_any(WithinMeans& within, const auto& is_wanted) {
  if (std::ranges::any_of(within.candidates, is_wanted) &&
      std::erase_if(within.candidates, std::not_fn(is_wanted)) > 0) {
    within.is_particular = true;
  }
}

}  // namespace

Duration stay_needed(const Job& job, const Forecast& forecast, const Estimate& estimate,
                     Duration lifetime) {
  const Duration limit = job.view.terms.time_limit;
  const Duration declared = limit < forever ? limit : Duration{};
  const Duration least = std::max(forecast.known ? estimate.service() : declared,
                                  job.longest_restarted * after_cut_off);
  // A margin must not keep it off a worker that has only just come.
  const Duration wished = forecast.known
                              ? std::min(least * seldom_exceeded(forecast), lifetime * 0.8)
                              : std::min(forecast.typical, lifetime * 0.5);
  const Duration stay = std::min(std::max(least, wished), limit);
  return job.view.terms.has_checkpoints ? std::min(stay, lifetime * 0.5) : stay;
}

bool could_afford(const Job& job, Duration expected, const ResourceView& resource) {
  const Duration least = std::max({expected, job.longest_restarted * after_cut_off, turnaround});
  return resource.capacity.price == 0 ||
         job.money_left() + job.promised >= cost_on(resource, job, least);
}

bool can_afford(const Job& job, const Outlook& task, const ResourceView& resource) {
  if (!job.has_budget() || resource.capacity.price == 0 ||
      job.money_left() >= funds_needed(job, task, resource)) {
    return true;
  }
  // With no other task to fund, it may try with all that is left.
  return job.promised == 0 &&
         could_afford(job, task.forecast().known ? task.estimate_at(resource).cpu : Duration{},
                      resource);
}

WithinMeans within_means(const Job& job, const Outlook& task, Candidates candidates, Time now) {
  const Purchase& purchase = job.purchase;
  WithinMeans within{.is_particular = job.has_budget() || !purchase.permits.empty()};
  for (const ResourceView* resource : candidates) {
    if (resource->asking_price() > purchase.base_price &&
        permit_for(purchase.permits, *resource) == purchase.permits.end()) {
      continue;
    }
    if (resource->ends < never &&
        now + stay_needed(job, task.forecast(), task.estimate_at(*resource), resource->lifetime) >
            resource->ends) {
      within.is_particular = true;
    } else if (can_afford(job, task, *resource)) {
      within.candidates.push_back(resource);
    }
  }

  if (now >= purchase.hurried_from && now < job.view.due()) {
    // The plan counts on every core that can still end a task in time, and on no other.
    keep_if_any(within, [&](const ResourceView* resource) {
      return now + task.estimate_at(*resource).service() <= job.view.due();
    });
    keep_if_any(within,
                [&](const ResourceView* resource) { return task.room_at(*resource).starts(); });
  }
  return within;
}

double pay_for(Job& job, const Outlook& task, const ResourceView& resource) {
  if (resource.asking_price() > job.purchase.base_price) {
    --permit_for(job.purchase.permits, resource)->tasks;
  }
  if (!job.has_budget() || resource.capacity.price == 0) {
    return 0;
  }
  const double fair_part =
      job.money_left() / static_cast<double>(job.open_tasks - job.placed_tasks);
  return std::min(std::max(funds_needed(job, task, resource) * allowance_margin, fair_part),
                  job.money_left());
}

}  // namespace gridq
