// Passes the simulated brokers' history on as it is made, so that none of it is held in memory.
#pragma once

#include "broker/ports.hpp"
#include "sim/observer.hpp"
#include "sim/runtime/calendar.hpp"

namespace gridq::sim {

class HistoryTap final : public HistoryLog {
 public:
  HistoryTap(const Calendar& calendar, const Observer& observer)
      : calendar_(calendar), observer_(observer) {}

  void add(HistoryRecord record) override {
    record.submitted = std::max((calendar_.now() - record.response).seconds(), 0.0);
    observer_.on_history(record);
  }

 private:
  const Calendar& calendar_;
  const Observer& observer_;
};

}  // namespace gridq::sim
