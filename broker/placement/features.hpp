// What the broker's learner knows a choice by, and the names under which it saves that.
#pragma once

#include "agents/learning/learner.hpp"
#include "broker/placement/placement.hpp"

namespace gridq {

class PlacementFeatures {
 public:
  explicit PlacementFeatures(const Classes& classes);

  /// Lets it blame one resource. If that is new to it, `learner` gets the value that was loaded.
  Feature bias(const ResourceView& resource, ClassId job_class, Learner& learner);

  void save(const Learner& learner, LearnedTable& table) const;
  void load(const LearnedTable& table, Learner& learner);

 private:
  template <class Visit>
  void each_named(Visit visit) const;
  std::string bias_name(std::size_t resource, std::size_t job_class) const;
  Feature bias_of(std::size_t resource, std::size_t job_class) const;

  std::vector<std::string> class_names_;
  /// By index, and empty for one that has never been a choice.
  std::vector<std::string> resource_names_;
  LearnedTable loaded_;
};

}  // namespace gridq
