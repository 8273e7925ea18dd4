// The events that no record of the journal gives: a deadline comes to be at risk, or a resource
// goes or comes. They are looked for only while a client follows the events.
#pragma once

#include "broker/broker.hpp"
#include "live/journal/event_log.hpp"

namespace gridq::live {

class Alerts {
 public:
  Alerts(const Broker& broker, EventLog& events) : broker_(broker), events_(events) {}

  /// Returns when it is next worth calling.
  Time review();

 private:
  void review_deadlines(Forecaster& forecaster);

  const Broker& broker_;
  EventLog& events_;
  std::optional<Time> next_review_;
  /// By the resource's index.
  std::vector<bool> were_up_;
  /// Ascending. Each job is announced once.
  std::vector<JobId> announced_;
};

}  // namespace gridq::live
