// What `learned` knows: how much demand a replica will leave unmet by being on a node. It sees both
// only as shares of the node, so one model serves nodes and clusters of any size.
#pragma once

#include <array>

#include "history/models/mlp.hpp"
#include "services/analyzer.hpp"

namespace gridq::services {

class Model {
 public:
  /// It looks this many readings ahead. Each counts for `discount` of the one before.
  static constexpr std::size_t horizon = 120;
  static constexpr double discount = 0.98;
  static constexpr std::size_t feature_count = 18;
  using Features = std::array<double, feature_count>;

  /// `others` is all else on the node.
  static Features features(const Trend& replica, const Trend& others, const Use& capacity);

  /// One that knows nothing yet.
  explicit Model(Random& random);
  /// Empty text gives the built-in one. Throws an InputError if it is damaged.
  static Model load(std::string_view text);
  std::string save() const;

  /// For each row of features, the harm as a share of the node's cores.
  std::vector<double> harms(const models::Rows& features) const;
  /// One step toward the harms that were seen.
  void fit(const models::Rows& features, std::span<const double> harms, double rate);

 private:
  explicit Model(models::Mlp network) : network_(std::move(network)) {}

  models::Mlp network_;
};

}  // namespace gridq::services
