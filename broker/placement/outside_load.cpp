#include "broker/placement/outside_load.hpp"

#include <cmath>

namespace gridq {
namespace {

// What each job that is already there adds to the wait, in units of the shorter of the two jobs.
// Above 1, because joining a queue also delays those that come later. A longer job gives way.
constexpr double behind_alike = 2.25;
constexpr double behind_shorter = 1.5;
constexpr double behind_longer = 0.45;
/// Jobs are alike while their times differ by less than this factor.
constexpr double likeness = 1.6;
/// Where shorter jobs keep coming, they slow a job down by this share for as long as it runs.
constexpr double interruption = 0.4;

}  // namespace

OutsideLoad::AtResource& OutsideLoad::at(const ResourceView& resource) {
  resources_.resize(std::max(resources_.size(), resource.index + 1));
  return resources_[resource.index];
}

void OutsideLoad::on_result(const ResourceView& resource, const Result& result, Time now) {
  AtResource& there = at(resource);
  there.reported = now;
  there.queued.add(result.usage.queued.value());
  for (std::size_t i = 0; i < result.classes.size(); ++i) {
    const ClassReport& report = result.classes[i];
    auto known = std::ranges::find(there.others, i, &Others::job_class);
    if (known == there.others.end() && report.others > 0) {
      known = there.others.insert(known, {i});
    }
    if (known != there.others.end()) {
      known->service = report.service;
      known->latest = report.others;
      known->usual.add(report.others);
    }
  }
}

void OutsideLoad::on_started(const ResourceView& resource) { at(resource).held_up = {}; }

void OutsideLoad::on_withdrawn(const ResourceView& resource, Duration waited, Time now) {
  at(resource).held_up = waited;
  at(resource).held_up_at = now;
}

Duration OutsideLoad::silence_of(const ResourceView& resource, Time now) const {
  return resource.index < resources_.size() ? now - resources_[resource.index].reported
                                            : Duration{};
}

double OutsideLoad::threads_at(const ResourceView& resource, Duration horizon, Time now) const {
  if (resource.index >= resources_.size()) {
    return 0;
  }
  const AtResource& there = resources_[resource.index];
  double threads = 0;
  for (const Others& others : there.others) {
    threads +=
        std::lerp(others.usual.mean(), others.latest, std::exp((there.reported - now) / horizon));
  }
  return threads;
}

Duration OutsideLoad::wait_at(const ResourceView& resource, Duration cpu, Duration horizon,
                              Time now) const {
  if (resource.index >= resources_.size()) {
    return {};
  }
  const AtResource& there = resources_[resource.index];
  const double cores = resource.capacity.cores;
  const double freshness = there.others.empty() ? 0 : std::exp((there.reported - now) / horizon);
  double threads = 0;
  Duration ahead;
  Duration slowdown;
  for (const auto& [job_class, service, latest, usual] : there.others) {
    const double count = std::lerp(usual.mean(), latest, freshness);
    threads += count;
    if (service > Duration{} && service * likeness < cpu) {
      ahead += service * (behind_shorter * count);
      slowdown += cpu * (interruption * std::min(usual.mean() / cores, 1.0));
    } else {
      ahead += cpu * ((service > cpu * likeness ? behind_longer : behind_alike) * count);
    }
  }
  threads += threads > 0 ? resource.outstanding : 0;
  // A faded report leaves so few threads that adding them to the cores first would lose them.
  const double chance_to_wait = threads > 0 ? threads / (threads + (cores - 1)) : 0;
  // What held a task up there is taken to last as long again.
  const Duration held_up = now < there.held_up_at + there.held_up ? there.held_up * 2 : Duration{};
  return ahead * (chance_to_wait / cores) + slowdown +
         std::max(Duration{there.queued.mean()}, held_up);
}

}  // namespace gridq
