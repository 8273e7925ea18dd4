// Predicts how long a job will run on a resource, from the latest jobs of its name.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "history/prediction/curve.hpp"
#include "messages/history.hpp"

namespace gridq::prediction {

/// The time that prediction is about: with a core for each thread.
inline Duration service_in(const Usage& usage) {
  return usage.service > Duration{} ? usage.service : usage.wall;
}

/// The jobs of one name.
class NamedRunTimes {
 public:
  void add(const std::string& resource, Sample sample);

  /// A resource with few samples borrows the curve of all resources together. Either curve is
  /// scaled by how its latest samples compare with it, which follows a change of speed.
  Duration predict(const std::string& resource, Bytes size) const;
  bool has_run_on(const std::string& resource) const { return by_resource_.contains(resource); }
  std::size_t resources() const { return by_resource_.size(); }

 private:
  struct Series {
    /// The latest is last.
    std::vector<Sample> samples;
    std::optional<Curve> curve;
    std::size_t unfitted = 0;
    double scale = 1;

    void add(Sample sample, std::size_t fit_from);
  };

  const Curve& curve_for(const Series& series) const;

  Series pooled_;
  std::unordered_map<std::string, Series> by_resource_;
};

/// Its memory is bounded: it forgets the names that it has not met for longest.
class RunTimes {
 public:
  void add(const std::string& name, const std::string& resource, Sample sample);
  /// Leaves out a task that failed, whose time says little.
  void add(const HistoryRecord& record);

  /// Null if no job of that name is known. It holds until the next `add`.
  const NamedRunTimes* find(std::string_view name) const;
  /// Nothing if no job of that name is known. A resource that has run none of them gets the time
  /// that they take on all resources together.
  std::optional<Duration> predict(std::string_view name, const std::string& resource,
                                  Bytes size) const;

 private:
  struct Entry {
    NamedRunTimes times;
    std::uint64_t used = 0;
  };

  void forget_older_half();

  std::map<std::string, Entry, std::less<>> names_;
  std::size_t series_ = 0;
  std::uint64_t added_ = 0;
};

}  // namespace gridq::prediction
