#include "broker/placement/features.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace gridq {
namespace {

/// The limits between five bands of a share of the time left.
using Limits = std::array<double, 4>;
constexpr Feature bands = 5;

constexpr Limits service_limits{0.1, 0.2, 0.35, 0.6};
constexpr Limits wait_limits{0.05, 0.2, 0.5, 1.0};

// The cells come first, then the biases.
constexpr Feature first_bias = bands * bands;

Feature band_of(const Limits& limits, Duration time, Duration time_left) {
  return static_cast<Feature>(
      std::ranges::count_if(limits, [&](double limit) { return time >= time_left * limit; }));
}

std::string band_name(const Limits& limits, Feature band) {
  return band == limits.size()
             ? fmt::format("over {:.2f}", limits.back())
             : fmt::format("{:.2f}-{:.2f}", band == 0 ? 0 : limits[band - 1], limits[band]);
}

}  // namespace

PlacementFeatures::PlacementFeatures(const Classes& classes) {
  for (const JobClass& job_class : classes) {
    class_names_.push_back(job_class.name);
  }
}

Feature PlacementFeatures::cell(Duration service, Duration wait, Duration time_left) {
  return band_of(service_limits, service, time_left) * bands +
         band_of(wait_limits, wait, time_left);
}

Feature PlacementFeatures::bias_of(std::size_t resource, std::size_t job_class) const {
  return first_bias + static_cast<Feature>(resource * class_names_.size() + job_class);
}

std::string PlacementFeatures::bias_name(std::size_t resource, std::size_t job_class) const {
  return fmt::format("class {} on {}", class_names_[job_class], resource_names_[resource]);
}

Feature PlacementFeatures::bias(const ResourceView& resource, ClassId job_class, Learner& learner) {
  resource_names_.resize(std::max(resource_names_.size(), resource.index + 1));
  if (resource_names_[resource.index].empty()) {
    resource_names_[resource.index] = resource.name;
    for (std::size_t i = 0; i < class_names_.size() && !loaded_.empty(); ++i) {
      learner.load(bias_of(resource.index, i), bias_name(resource.index, i), loaded_);
    }
  }
  return bias_of(resource.index, index_of(job_class));
}

template <class Visit>
void PlacementFeatures::each_named(Visit visit) const {
  for (Feature band = 0; band < bands; ++band) {
    for (Feature wait = 0; wait < bands; ++wait) {
      visit(band * bands + wait, fmt::format("service {}, wait {}", band_name(service_limits, band),
                                             band_name(wait_limits, wait)));
    }
  }
  for (std::size_t resource = 0; resource < resource_names_.size(); ++resource) {
    for (std::size_t i = 0; i < class_names_.size() && !resource_names_[resource].empty(); ++i) {
      visit(bias_of(resource, i), bias_name(resource, i));
    }
  }
}

void PlacementFeatures::save(const Learner& learner, LearnedTable& table) const {
  each_named([&](Feature feature, const std::string& name) { learner.save(feature, name, table); });
}

void PlacementFeatures::load(const LearnedTable& table, Learner& learner) {
  loaded_ = table;
  each_named([&](Feature feature, const std::string& name) { learner.load(feature, name, table); });
}

}  // namespace gridq
