// The applications' limits, indexed so that any pair is looked up in constant time.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "planner/packing/problem.hpp"

namespace gridq::packing {

class Affinity {
 public:
  /// Takes time and memory in proportion to the number of limits.
  explicit Affinity(const std::vector<App>& apps);

  /// The most replicas of `other` on a node that holds `owner`.
  Count limit(AppIndex owner, AppIndex other) const;

  /// How many more replicas of `app` the limits allow beside `contents`, which obey them.
  Count room(const Contents& contents, AppIndex app) const;

  /// By how many replicas one more of `app` would further exceed the limits, on a node that holds
  /// `contents` less one replica of `without`.
  int strain(const Contents& contents, AppIndex app, std::optional<AppIndex> without = {}) const;

  /// The number of limits that it sets or is named in.
  std::size_t degree(AppIndex app) const { return rows_[app].degree; }

  /// About what share of all replicas it cannot freely share a node with.
  double exclusion(AppIndex app) const { return rows_[app].exclusion; }

 private:
  /// A hash table of one application's limits, with 2^`shift` buckets.
  struct Row {
    std::uint32_t first_bucket = 0;
    std::uint32_t shift = 0;
    std::uint32_t degree = 0;
    float exclusion = 0;
  };

  /// Most pairs have no limit, and `filter` says so without a visit to the limits.
  struct Bucket {
    std::uint32_t filter = 0;
    std::uint32_t first_limit = 0;
  };

  static std::size_t bucket_of(const Row& row, AppIndex other) {
    return row.first_bucket + (other & ((1U << row.shift) - 1));
  }
  static std::uint32_t bit_of(const Row& row, AppIndex other) {
    return 1U << (other >> row.shift & 31U);
  }
  void index(Row& row, const std::vector<Limit>& limits);

  std::vector<Row> rows_;
  std::vector<Bucket> buckets_;
  std::vector<Limit> limits_;
};

inline Count Affinity::limit(AppIndex owner, AppIndex other) const {
  const Row& row = rows_[owner];
  const std::size_t bucket = bucket_of(row, other);
  Count most = no_limit;
  if ((buckets_[bucket].filter & bit_of(row, other)) != 0) {
    for (auto i = buckets_[bucket].first_limit; i < buckets_[bucket + 1].first_limit; ++i) {
      if (limits_[i].other == other && limits_[i].most < most) {
        most = limits_[i].most;
      }
    }
  }
  return most;
}

}  // namespace gridq::packing
