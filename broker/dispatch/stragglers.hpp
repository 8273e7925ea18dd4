// Asks for tasks back that have not started on their resource, when another would start them
// sooner.
#pragma once

#include "broker/dispatch/backlog.hpp"
#include "broker/dispatch/outlook.hpp"

namespace gridq {

class Stragglers {
 public:
  using Ask = std::function<void(const ResourceView&, const Withdraw&)>;

  Stragglers(Backlog& backlog, const GridView& grid, Placement& placement, Ask ask)
      : backlog_(backlog), grid_(grid), placement_(placement), ask_(std::move(ask)) {}

  /// It has just been sent.
  void watch(const Assignment& task, Time now);
  void on_started(const Assignment& task, Time now);
  void forget(Ticket ticket);
  /// A task has ended, or a resource has come.
  void on_room_made() { room_was_made_ = true; }

  /// Follows each pass. Returns when it is needed again.
  Time review(Time now);

 private:
  struct Look {
    const Assignment* task = nullptr;
    bool is_first = true;
  };

  /// The threads that one review has asked back, for each resource that would take them.
  using Promises = std::map<std::size_t, std::uint32_t>;

  void look_at(const Look& look, Time when);
  Duration on_the_way(const Assignment& task) const;
  bool ask_back(const Assignment& task, Promises& promises, Time now);

  Backlog& backlog_;
  const GridView& grid_;
  Placement& placement_;
  Ask ask_;
  std::map<std::pair<Time, Ticket>, Look> looks_;
  std::unordered_map<Ticket, Time> next_look_;
  /// How many times longer than on idle links the inputs take.
  Average congestion_;
  bool room_was_made_ = false;
};

}  // namespace gridq
