// Finds a few resources with room for a job, at a cost that does not grow with the grid.
#pragma once

#include <algorithm>
#include <vector>

#include "broker/placement/placement.hpp"

namespace gridq {

/// An index of the resources that may have room. One leaves it when it is found full, and returns
/// when a job leaves it, so the only free core among thousands is found at the first try.
class Vacancies {
 public:
  static constexpr std::size_t sample_size = 16;

  void add(std::size_t resource) {
    if (resource < listed_.size() && !listed_[resource]) {
      listed_[resource] = true;
      resources_.push_back(resource);
    }
  }

  /// A resource that has no room for this task may still have some for a smaller one.
  enum class Finding : std::uint8_t { room, too_little, full };

  /// Calls `offer` with candidates, drawn at random, until it has found room on `sample_size` of
  /// them or none with room is left. It may see a candidate twice.
  template <class Offer>
  void sample(Candidates candidates, Random& random, Offer offer) {
    while (listed_.size() <= candidates.back()->index) {
      resources_.push_back(listed_.size());
      listed_.push_back(true);
    }
    std::size_t found = 0;
    std::size_t strangers = 0;
    std::size_t drawn = 0;
    while (drawn < resources_.size() && found < sample_size && strangers < 4 * sample_size) {
      std::swap(resources_[drawn], resources_[drawn + random.below(resources_.size() - drawn)]);
      const ResourceView* const resource = find(candidates, resources_[drawn]);
      if (const Finding finding = resource == nullptr ? Finding::too_little : offer(*resource);
          finding != Finding::full) {
        ++(finding == Finding::room ? found : strangers);
        ++drawn;
      } else {
        listed_[resource->index] = false;
        resources_[drawn] = resources_.back();
        resources_.pop_back();
      }
    }
    if (found > 0 || drawn == resources_.size()) {
      return;
    }
    // Most of the resources with room cannot run this job, so its own list is the better place.
    const std::size_t first = random.below(candidates.size());
    for (std::size_t i = 0; i < candidates.size() && found < sample_size; ++i) {
      const ResourceView& resource = *candidates[(first + i) % candidates.size()];
      found += listed_[resource.index] && offer(resource) == Finding::room ? 1U : 0U;
    }
  }

 private:
  static const ResourceView* find(Candidates candidates, std::size_t index) {
    if (index < candidates.size() && candidates[index]->index == index) {
      return candidates[index];
    }
    const auto found = std::ranges::lower_bound(candidates, index, {}, &ResourceView::index);
    return found != candidates.end() && (*found)->index == index ? *found : nullptr;
  }

  std::vector<std::size_t> resources_;
  std::vector<bool> listed_;
};

}  // namespace gridq
