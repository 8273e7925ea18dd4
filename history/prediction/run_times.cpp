#include "history/prediction/run_times.hpp"

#include <algorithm>

namespace gridq::prediction {
namespace {

constexpr std::size_t samples_kept = 128;
constexpr std::size_t samples_for_own_curve = 8;
constexpr std::size_t samples_for_scale = 12;
constexpr std::size_t most_names = 4096;
constexpr std::size_t most_series = 50'000;

}  // namespace

void NamedRunTimes::Series::add(Sample sample, std::size_t fit_from) {
  samples.push_back(sample);
  // Fitting again after a share of new samples keeps the cost of each one constant.
  if (samples.size() >= fit_from && ++unfitted > samples.size() / 8) {
    const std::size_t excess = samples.size() - std::min(samples.size(), samples_kept);
    samples.erase(samples.begin(), samples.begin() + static_cast<std::ptrdiff_t>(excess));
    curve.emplace(samples);
    unfitted = 0;
  }
}

const Curve& NamedRunTimes::curve_for(const Series& series) const {
  return series.curve ? *series.curve : *pooled_.curve;
}

void NamedRunTimes::add(const std::string& resource, Sample sample) {
  pooled_.add(sample, 1);
  Series& series = by_resource_[resource];
  series.add(sample, samples_for_own_curve);

  const std::span latest =
      std::span{series.samples}.last(std::min(series.samples.size(), samples_for_scale));
  double ratios = 0;
  for (const auto& [size, time] : latest) {
    const Duration fitted = curve_for(series).at(size);
    ratios += fitted > Duration{} ? time / fitted : 1;
  }
  series.scale = ratios / static_cast<double>(latest.size());
}

Duration NamedRunTimes::predict(const std::string& resource, Bytes size) const {
  const auto found = by_resource_.find(resource);
  const Series& series = found == by_resource_.end() ? pooled_ : found->second;
  return curve_for(series).at(size) * series.scale;
}

void RunTimes::add(const std::string& name, const std::string& resource, Sample sample) {
  if (names_.size() > most_names || series_ > most_series) {
    forget_older_half();
  }
  Entry& entry = names_[name];
  entry.used = ++added_;
  series_ += entry.times.has_run_on(resource) ? 0 : 1;
  entry.times.add(resource, sample);
}

void RunTimes::add(const HistoryRecord& record) {
  if (record.state == TaskState::completed) {
    add(record.name, record.resource, {record.data_size, service_in(record.usage)});
  }
}

void RunTimes::forget_older_half() {
  std::vector<std::uint64_t> uses;
  uses.reserve(names_.size());
  for (const auto& [name, entry] : names_) {
    uses.push_back(entry.used);
  }
  std::ranges::sort(uses);
  const std::uint64_t last_forgotten = uses[(uses.size() - 1) / 2];
  std::erase_if(names_, [&](const auto& named) { return named.second.used <= last_forgotten; });
  series_ = 0;
  for (const auto& [name, entry] : names_) {
    series_ += entry.times.resources();
  }
}

const NamedRunTimes* RunTimes::find(std::string_view name) const {
  const auto found = names_.find(name);
  return found == names_.end() ? nullptr : &found->second.times;
}

std::optional<Duration> RunTimes::predict(std::string_view name, const std::string& resource,
                                          Bytes size) const {
  const NamedRunTimes* const times = find(name);
  return times == nullptr ? std::nullopt : std::optional{times->predict(resource, size)};
}

}  // namespace gridq::prediction
