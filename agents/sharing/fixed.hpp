// `static` and `none`: the shares in the config, whatever the load.
#pragma once

#include "agents/sharing/sharing.hpp"

namespace gridq {

/// Each class's weight, or its reserve under reservation.
Shares configured_shares(const SharingContext& context);

class FixedSharing final : public Sharing {
 public:
  FixedSharing(Order order, Shares shares) : order_(order), shares_(std::move(shares)) {}

  Order order() const override { return order_; }
  void apportion(const Load& /*load*/, Shares& shares) override { shares = shares_; }

 private:
  Order order_;
  Shares shares_;
};

}  // namespace gridq
