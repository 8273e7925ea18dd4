// What the latest plan lets a job pay for.
#pragma once

#include <cstdint>
#include <vector>

#include "messages/ids.hpp"
#include "messages/quantity.hpp"

namespace gridq {

struct Purchase {
  /// So many of its tasks may go to these dearer resources or pools.
  struct Permit {
    std::vector<AgentId> families;
    std::uint64_t tasks = 0;
  };

  /// Jobs that differ in this may use different resources, so one must not wait behind the other.
  struct Reach {
    double base_price = 0;
    bool fits_pool = false;
    bool buys = false;

    auto operator<=>(const Reach&) const = default;
  };

  /// Of the cheapest resources that can run it, which it may always use.
  double base_price = 0;
  std::vector<Permit> permits;
  /// From then on, some resources may be too slow for its deadline, and others too busy.
  Time hurried_from = never;
  /// The longest that one of its tasks has run, while its program has no history.
  Duration least_length;

  bool is_planned = false;
  bool fits_pool = false;
  /// Some of its tasks would have gone to dearer cores, but for its budget.
  bool lacks_money = false;
  /// What its open tasks should yet cost.
  double cost = 0;
  /// If it counts on permits, or on workers that are still to come.
  Time end = never;

  Reach reach() const { return {base_price, fits_pool, !permits.empty()}; }
};

}  // namespace gridq
