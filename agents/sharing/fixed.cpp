#include "agents/sharing/fixed.hpp"

namespace gridq {

Shares configured_shares(const SharingContext& context) {
  const bool reserving = context.allocation == Allocation::reservation;
  Shares shares;
  for (const JobClass& job_class : context.settings.classes) {
    shares.push_back(reserving ? job_class.reserve : job_class.weight);
  }
  shares.push_back(reserving ? 0 : 1);
  return shares;
}

}  // namespace gridq
