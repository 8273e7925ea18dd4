// The analyzer: time series of what each replica wants and of what each host gives.
#pragma once

#include <unordered_map>

#include "services/replica.hpp"

namespace gridq::services {

/// Cores, and bytes.
struct Use {
  double cpu = 0;
  double memory = 0;

  Use operator+(const Use& other) const { return {cpu + other.cpu, memory + other.memory}; }
  Use operator-(const Use& other) const { return {cpu - other.cpu, memory - other.memory}; }
};

/// The cores of `demand` that a host cannot serve. Short of memory, it slows down in proportion.
double shortage(const Use& demand, const Use& capacity);
/// The larger of the two shares of the capacity.
double pressure(const Use& demand, const Use& capacity);

/// A summary of a series. Every field adds up over replicas, so that one can be weighed on any
/// host.
struct Trend {
  Use latest;
  /// The means of ever longer spans, of which the last is the whole window.
  Use recent;
  Use settled;
  Use usual;
  /// Of the cores: the least over a span that spikes do not last, and the window's variance.
  double floor = 0;
  double variance = 0;
  /// The square of the floor. One large replica can spike further than many small ones.
  double lumpiness = 0;

  Trend operator+(const Trend& other) const;
  Trend operator-(const Trend& other) const;
};

/// The latest readings of one replica or host.
class Series {
 public:
  static constexpr std::size_t window = 240;
  static constexpr std::size_t recent_span = 4;
  static constexpr std::size_t floor_span = 12;
  static constexpr std::size_t settled_span = 20;

  void add(const Use& use);
  std::size_t size() const { return std::min(count_, window); }
  /// Age 0 is the latest.
  Use at(std::size_t age) const { return sum_at(age).use - sum_at(age + 1).use; }
  /// Of the latest `span` readings, or of all if there are fewer. There must be one.
  Use mean(std::size_t span) const;
  Trend trend() const;

 private:
  /// Running totals, so that the mean of any span is one subtraction.
  struct Sum {
    Use use;
    double squares = 0;
  };

  const Sum& sum_at(std::size_t age) const { return sums_[(count_ - age) % (window + 1)]; }

  std::vector<Sum> sums_ = std::vector<Sum>(window + 1);
  std::size_t count_ = 0;
};

class Analyzer {
 public:
  /// A series takes one reading in each round, and ignores more.
  void begin_round() { ++round_; }
  std::uint64_t round() const { return round_; }
  void record(ReplicaId replica, const Reading& reading);
  void record(std::size_t host, const Use& given);
  /// Drops the series that have had no reading for a window.
  void forget_the_silent();

  /// Null before the first reading.
  const Series* demand_of(ReplicaId replica) const;
  const Reading* latest_of(ReplicaId replica) const;
  const Series* use_of(std::size_t host) const;

 private:
  struct Record {
    Series series;
    Reading latest;
    std::uint64_t round = 0;
  };

  void add(Record& record, const Use& use) const;

  std::unordered_map<ReplicaId, Record> replicas_;
  std::vector<Record> hosts_;
  std::uint64_t round_ = 1;
};

}  // namespace gridq::services
