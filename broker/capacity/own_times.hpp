// The run times of one job's own tasks. An estimate follows the latest few results, and a plan that
// added up thousands of it would buy cores at each of its swings.
#pragma once

#include <map>

#include "broker/dispatch/estimator.hpp"

namespace gridq {

class OwnTimes {
 public:
  void add(const ResourceView& resource, Duration time);

  /// How many results it goes by.
  double count() const;
  /// How much longer than the present estimates its tasks have taken.
  double correction(const Estimator& estimator, const Estimator::Prospect& prospect,
                    const JobView& job) const;
  /// `expected` is the corrected estimate, which counts for a few results.
  Duration mean_on(const ResourceView& resource, Duration expected) const;

 private:
  struct Sum {
    const ResourceView* resource = nullptr;
    double count = 0;
    Duration time;
  };

  /// By the family.
  std::map<AgentId, Sum> sums_;
};

}  // namespace gridq
