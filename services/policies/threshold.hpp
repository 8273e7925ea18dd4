// `threshold`: evicts from nodes over a high limit to nodes under a low one, as the
// LowNodeUtilization strategy of Kubernetes' descheduler does.
#pragma once

#include "services/policies/policy.hpp"

namespace gridq::services {

class Threshold final : public Policy {
 public:
  explicit Threshold(const Rescheduling& settings)
      : high_(settings.high), low_(settings.low), smoothing_(settings.smoothing) {}

  std::optional<Move> choose(const Layout& layout) const override;
  std::string justify(const Move& move) const override;

 private:
  Use demand_of(const Layout::Tenant& tenant) const;
  std::optional<Move> evict_from(std::size_t source, const Layout& layout,
                                 const std::vector<Use>& loads) const;

  double high_;
  double low_;
  std::size_t smoothing_;
};

}  // namespace gridq::services
