// `smart` and `q-lambda` under reservation: the reserved levels follow demand, a step at a time.
// A class with no job present keeps only its guaranteed part, which nobody else may reserve.
#pragma once

#include "agents/sharing/sharing.hpp"

namespace gridq {

/// Admission: the nearest levels to `wanted` that add up to what `configured` reserves, and leave
/// each class a quarter of its configured level. A class with no reserve gets none.
Shares admit_levels(const Shares& wanted, const Shares& configured);

class LearnedLevels final : public Sharing {
 public:
  explicit LearnedLevels(const SharingContext& context);

  Order order() const override { return Order::deadline; }
  void apportion(const Load& load, Shares& shares) override;
  bool demotes(Duration time_left, Duration service_left) const override {
    return time_left < service_left;
  }
  void on_departure(Ticket ticket, Time deadline, const Load& load, Time now) override;
  void save(LearnedTable& table) const override;
  void load(const LearnedTable& table) override;

 private:
  void measure_demand(const Load& load);
  std::string level_name(std::size_t job_class) const;

  std::vector<std::string> class_names_;
  Shares configured_;
  Shares levels_;
  /// Each class's recent departures, as a count that fades.
  std::vector<double> demand_;
  bool frozen_;
};

}  // namespace gridq
