// This broker's tasks on one resource, across all classes, and the room that they leave.
#pragma once

#include "broker/dispatch/assignment.hpp"

namespace gridq {

class Occupancy {
 public:
  struct Request {
    const JobView* job = nullptr;
    Contender contender;
    /// As in an Assignment.
    Bytes memory;
    /// It may only have idle cores, whatever the resource would let it.
    bool idle_only = false;
    /// A task waits for it, so it is let in however many have lent their cores.
    bool awaited = false;
  };

  /// When a task will have room, and what will be left over then.
  struct Opening {
    Duration wait;
    /// The part of the wait that is for tasks which were sent before a given time.
    Duration wait_for_older;
    /// Its GPUs are counted in parts.
    Needs spare;
  };

  /// An assignment is taken out while its state, claim or loans change.
  void add(const Assignment& task);
  void remove(const Assignment& task);

  std::uint32_t idle_cores(const ResourceView& resource) const;
  Room room_for(const Request& request, const ResourceView& resource, Time now) const;
  Opening opening_for(const Request& request, const ResourceView& resource, Time older_than,
                      Time now) const;
  bool has_restartable() const { return restartable_ > 0; }
  /// Those that may be ended to make room for it, and those that are being ended already.
  std::vector<const Assignment*> restartable_for(const Request& request, Time now) const;

 private:
  struct Entry {
    const Assignment* task = nullptr;
    Contender contender;
  };

  enum class Relation : std::uint8_t {
    /// The newcomer must wait for it.
    ahead,
    gives_way,
    /// It holds memory, but no cores.
    aside,
    /// It has not started, and would not before the newcomer.
    behind,
  };

  void count(const Assignment& task, int sign);
  Contest contest_with(const Request& request, Time now) const;
  Relation relation_of(const Entry& entry, const Request& request, const ResourceView& resource,
                       const Contest& contest) const;

  std::vector<const Assignment*> tasks_;
  /// The same with their ranks, which are worked out once for each instant at which any is needed.
  mutable std::vector<Entry> entries_;
  mutable Contest contest_;
  mutable std::optional<Time> ranked_;

  std::uint32_t threads_ = 0;
  std::uint32_t paused_threads_ = 0;
  std::uint32_t lent_threads_ = 0;
  Bytes memory_;
  std::uint32_t gpu_parts_ = 0;
  std::uint32_t restartable_ = 0;
};

}  // namespace gridq
