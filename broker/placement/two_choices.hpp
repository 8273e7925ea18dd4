// `two-choices`: the less busy of two different resources drawn at random. See Mitzenmacher, "The
// power of two choices in randomized load balancing".
#pragma once

#include "broker/placement/cheapest.hpp"

namespace gridq {

class TwoChoices final : public ImmediatePlacement {
 public:
  explicit TwoChoices(const PlacementContext& context) : random_(context.random) {}

 private:
  const ResourceView& choose(const JobView& /*job*/, Candidates candidates, Time /*now*/) override {
    const std::size_t count = candidates.size();
    if (count == 1) {
      return *candidates.front();
    }
    const std::size_t drawn = random_.below(count);
    const ResourceView& one = *candidates[drawn];
    const ResourceView& other = *candidates[(drawn + 1 + random_.below(count - 1)) % count];
    return busyness(other) < busyness(one) ? other : one;
  }

  Random random_;
};

}  // namespace gridq
