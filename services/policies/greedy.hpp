// `greedy`: the single move that serves the most of the present demand.
#pragma once

#include "services/policies/policy.hpp"

namespace gridq::services {

class Greedy final : public Policy {
 public:
  std::optional<Move> choose(const Layout& layout) const override;
  std::string justify(const Move& move) const override;
};

}  // namespace gridq::services
