// `fcfs` and `easy`: the oldest job first, on the first resource with idle cores for it. Under
// `easy` a later job may start if by its time limit it will not delay the oldest.
#pragma once

#include <algorithm>

#include "broker/placement/placement.hpp"

namespace gridq {

class FirstCome final : public Placement {
 public:
  enum class Backfilling : std::uint8_t { none, easy };

  explicit FirstCome(Backfilling backfilling) : backfilling_(backfilling) {}

  Decision place(const Applicant& task, Candidates candidates, Time /*now*/) override {
    const auto idle = std::ranges::find_if(
        candidates, [&](const ResourceView* resource) { return task.room_at(*resource).starts(); });
    if (idle == candidates.end()) {
      return Hold{.reason = Hold::Reason::no_room};
    }
    return Choice{.resource = *idle};
  }

  DispatchRules rules() const override {
    return {.binds_late = true,
            .first_come = true,
            .reservations = backfilling_ == Backfilling::easy ? 1U : 0U,
            .depth = 500};
  }

 private:
  Backfilling backfilling_;
};

}  // namespace gridq
