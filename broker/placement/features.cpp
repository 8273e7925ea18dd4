#include "broker/placement/features.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace gridq {

PlacementFeatures::PlacementFeatures(const Classes& classes) {
  for (const JobClass& job_class : classes) {
    class_names_.push_back(job_class.name);
  }
}

Feature PlacementFeatures::bias_of(std::size_t resource, std::size_t job_class) const {
  return static_cast<Feature>(resource * class_names_.size() + job_class);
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
