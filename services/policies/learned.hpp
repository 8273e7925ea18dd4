// `learned`: scores a move as the harm that the replica would do where it is, less the harm where
// it would go, less the price of a move.
#pragma once

#include "services/policies/model.hpp"
#include "services/policies/policy.hpp"

namespace gridq::services {

/// In cores over the model's horizon. A move costs some for its own sake, and a larger replica
/// takes more from its target while it warms up.
double price_of_moving(const Layout::Tenant& tenant);
/// The replica on a node, be it its own or another.
Model::Features features_on(const Layout& layout, std::size_t tenant, std::size_t node);
std::optional<Move> best_move(const Model& model, const Layout& layout);

class Learned final : public Policy {
 public:
  explicit Learned(const Rescheduling& settings) : model_(Model::load(settings.model)) {}

  std::optional<Move> choose(const Layout& layout) const override {
    return best_move(model_, layout);
  }
  std::string justify(const Move& move) const override;

 private:
  Model model_;
};

}  // namespace gridq::services
