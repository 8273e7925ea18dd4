#include "services/analyzer.hpp"

#include <algorithm>
#include <utility>

namespace gridq::services {

double shortage(const Use& demand, const Use& capacity) {
  const double speed = demand.memory > capacity.memory ? capacity.memory / demand.memory : 1;
  return demand.cpu - std::min(demand.cpu, capacity.cpu) * speed;
}

double pressure(const Use& demand, const Use& capacity) {
  return std::max(demand.cpu / capacity.cpu, demand.memory / capacity.memory);
}

Trend Trend::operator+(const Trend& other) const {
  return {latest + other.latest,      recent + other.recent, settled + other.settled,
          usual + other.usual,        floor + other.floor,   variance + other.variance,
          lumpiness + other.lumpiness};
}

Trend Trend::operator-(const Trend& other) const {
  return {latest - other.latest,      recent - other.recent, settled - other.settled,
          usual - other.usual,        floor - other.floor,   variance - other.variance,
          lumpiness - other.lumpiness};
}

void Series::add(const Use& use) {
  const Sum sum{sum_at(0).use + use, sum_at(0).squares + use.cpu * use.cpu};
  sums_[++count_ % (window + 1)] = sum;
}

Use Series::mean(std::size_t span) const {
  span = std::min(span, size());
  const Use sum = sum_at(0).use - sum_at(span).use;
  return {sum.cpu / static_cast<double>(span), sum.memory / static_cast<double>(span)};
}

Trend Series::trend() const {
  Trend trend{at(0), mean(recent_span), mean(settled_span), mean(window), at(0).cpu};
  for (std::size_t age = 1; age < std::min(floor_span, size()); ++age) {
    trend.floor = std::min(trend.floor, at(age).cpu);
  }
  const double squares = sum_at(0).squares - sum_at(size()).squares;
  trend.variance = squares / static_cast<double>(size()) - trend.usual.cpu * trend.usual.cpu;
  trend.lumpiness = trend.floor * trend.floor;
  return trend;
}

void Analyzer::add(Record& record, const Use& use) const {
  if (std::exchange(record.round, round_) != round_) {
    record.series.add(use);
  }
}

void Analyzer::record(ReplicaId replica, const Reading& reading) {
  // One absurd reading would spoil the running totals for ever.
  constexpr double most_cores = 1e6;
  Record& record = replicas_[replica];
  record.latest = reading;
  add(record, {std::clamp(reading.demand, 0.0, most_cores), reading.memory.real()});
}

void Analyzer::record(std::size_t host, const Use& given) {
  if (host >= hosts_.size()) {
    hosts_.resize(host + 1);
  }
  add(hosts_[host], given);
}

void Analyzer::forget_the_silent() {
  std::erase_if(replicas_,
                [&](const auto& entry) { return entry.second.round + Series::window < round_; });
}

const Series* Analyzer::demand_of(ReplicaId replica) const {
  const auto found = replicas_.find(replica);
  return found == replicas_.end() ? nullptr : &found->second.series;
}

const Reading* Analyzer::latest_of(ReplicaId replica) const {
  const auto found = replicas_.find(replica);
  return found == replicas_.end() ? nullptr : &found->second.latest;
}

const Series* Analyzer::use_of(std::size_t host) const {
  return host < hosts_.size() && hosts_[host].series.size() > 0 ? &hosts_[host].series : nullptr;
}

}  // namespace gridq::services
