// Says when a pool's worker must end itself.
#pragma once

#include "agents/alarm.hpp"
#include "live/grid/access.hpp"
#include "live/system/loop.hpp"
#include "router/linked_agent.hpp"

namespace gridq::live {

class WorkerLife {
 public:
  /// `end` gets the reason.
  WorkerLife(Loop& loop, const WorkerTerms& terms, const LinkedAgent& agent,
             std::function<void(std::string_view)> end);

  void on_activity() { heard_ = loop_.now(); }
  bool has_met_broker() const { return heard_ > born_; }

 private:
  void look();

  Loop& loop_;
  const WorkerTerms& terms_;
  const LinkedAgent& agent_;
  std::function<void(std::string_view)> end_;
  Time born_ = loop_.now();
  Time linked_ = born_;
  Time heard_ = born_;
  Alarm look_{loop_, [this] { look(); }};
};

}  // namespace gridq::live
