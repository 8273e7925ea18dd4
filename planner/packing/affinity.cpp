#include "planner/packing/affinity.hpp"

#include <algorithm>
#include <bit>

#include "base/errors.hpp"

namespace gridq::packing {

Affinity::Affinity(const std::vector<App>& apps) : rows_(apps.size()) {
  constexpr std::size_t limits_per_bucket = 4;
  std::size_t buckets = 0;
  std::size_t limits = 0;
  std::vector<float> replicas;
  replicas.reserve(apps.size());
  double all_replicas = 0;
  for (AppIndex app = 0; app < apps.size(); ++app) {
    rows_[app].first_bucket = static_cast<std::uint32_t>(buckets);
    rows_[app].shift =
        static_cast<std::uint32_t>(std::bit_width(apps[app].limits.size() / limits_per_bucket));
    buckets += std::size_t{1} << rows_[app].shift;
    limits += apps[app].limits.size();
    all_replicas += replicas.emplace_back(static_cast<float>(apps[app].replicas));
  }
  GRIDQ_CHECK(limits < no_limit);
  buckets_.resize(buckets + 1);
  buckets_.back().first_limit = static_cast<std::uint32_t>(limits);
  limits_.reserve(limits);

  for (AppIndex app = 0; app < apps.size(); ++app) {
    index(rows_[app], apps[app].limits);
    for (const Limit& limit : apps[app].limits) {
      GRIDQ_CHECK(limit.other < apps.size());
      const float strictness = 1 / (1 + static_cast<float>(limit.most));
      rows_[app].exclusion += strictness * replicas[limit.other];
      rows_[limit.other].exclusion += strictness * replicas[app];
      ++rows_[app].degree;
      ++rows_[limit.other].degree;
    }
  }
  for (Row& row : rows_) {
    row.exclusion = static_cast<float>(std::min(1.0, row.exclusion / std::max(1.0, all_replicas)));
  }
}

/// A counting sort: each bucket's offset first marks its end, and steps back as it is filled.
void Affinity::index(Row& row, const std::vector<Limit>& limits) {
  for (const Limit& limit : limits) {
    Bucket& bucket = buckets_[bucket_of(row, limit.other)];
    bucket.filter |= bit_of(row, limit.other);
    ++bucket.first_limit;
  }
  auto end = static_cast<std::uint32_t>(limits_.size());
  for (Bucket& bucket : std::span{buckets_}.subspan(row.first_bucket, 1U << row.shift)) {
    end += bucket.first_limit;
    bucket.first_limit = end;
  }
  limits_.resize(end);
  for (const Limit& limit : limits) {
    limits_[--buckets_[bucket_of(row, limit.other)].first_limit] = limit;
  }
}

Count Affinity::room(const Contents& contents, AppIndex app) const {
  if (degree(app) == 0) {
    return no_limit;
  }
  Count most = limit(app, app);
  Count present = 0;
  for (const Group& group : contents) {
    if (group.app == app) {
      present = group.replicas;
      continue;
    }
    most = std::min(most, limit(group.app, app));
    if (most == 0 || group.replicas > limit(app, group.app)) {
      return 0;
    }
  }
  return most - std::min(most, present);
}

int Affinity::strain(const Contents& contents, AppIndex app,
                     std::optional<AppIndex> without) const {
  if (degree(app) == 0) {
    return 0;
  }
  const Count present = replicas_of(contents, app) - (without == app ? 1 : 0);
  Count excess = present >= limit(app, app) ? 1 : 0;
  for (const Group& group : contents) {
    const Count others = group.replicas - (without == group.app ? 1 : 0);
    if (group.app == app || others == 0) {
      continue;
    }
    excess += present >= limit(group.app, app) ? 1U : 0U;
    if (present == 0) {
      excess += others - std::min(others, limit(app, group.app));
    }
  }
  return static_cast<int>(excess);
}

}  // namespace gridq::packing
