#include "web/dashboard/trend.hpp"

#include <algorithm>
#include <array>

namespace gridq::web {
namespace {

constexpr Duration between_samples{1};
constexpr Duration remembered{600};

}  // namespace

void Trend::add(const Status& status, Time now) {
  if (!samples_.empty() && now - samples_.back().time < between_samples) {
    return;
  }
  Sample& sample = samples_.emplace_back(Sample{now});
  class_names_.clear();
  for (const ClassStatus& one : status.classes) {
    class_names_.push_back(one.name);
    sample.classes[one.name] = one.counts;
  }
  while (now - samples_.front().time > remembered) {
    samples_.pop_front();
  }
}

Chart Trend::queues() const {
  Chart chart{.title = "Queues", .x_label = "Seconds from now", .y_label = "Tasks waiting"};
  for (const std::string& name : class_names_) {
    Series& series = chart.series.emplace_back(Series{name});
    for (const Sample& sample : samples_) {
      const auto counts = sample.classes.find(name);
      series.x.push_back(seconds_ago(sample));
      series.y.push_back(
          counts == sample.classes.end() ? 0 : static_cast<double>(counts->second.waiting));
    }
  }
  return chart;
}

Chart Trend::outcomes() const {
  Chart chart{.kind = Chart::Kind::stacked_areas,
              .title = "Outcomes",
              .x_label = "Seconds from now",
              .y_label = "Tasks ended per second",
              .series = {{.name = "completed", .colour = 2},
                         {.name = "missed a deadline", .colour = 1},
                         {.name = "failed", .colour = 5}}};
  const auto sums_of = [](const Sample& sample) {
    Counts all;
    for (const auto& [name, counts] : sample.classes) {
      all = all + counts;
    }
    return std::array{static_cast<double>(all.completed - all.late),
                      static_cast<double>(all.late + all.expired), static_cast<double>(all.failed)};
  };
  for (std::size_t i = 1; i < samples_.size(); ++i) {
    const double seconds = (samples_[i].time - samples_[i - 1].time).value();
    for (std::size_t kind = 0; kind < chart.series.size(); ++kind) {
      // A broker that restarts counts from zero.
      const double more = sums_of(samples_[i])[kind] - sums_of(samples_[i - 1])[kind];
      chart.series[kind].x.push_back(seconds_ago(samples_[i]));
      chart.series[kind].y.push_back(std::max(more, 0.0) / seconds);
    }
  }
  return chart;
}

}  // namespace gridq::web
