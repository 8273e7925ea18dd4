// The chunks that wait for one link, and the order in which they leave.
#pragma once

#include <list>
#include <memory>

#include "agents/average.hpp"
#include "messages/packet.hpp"
#include "router/link/discipline.hpp"

namespace gridq {

/// A chunk on its way through an agent.
struct QueuedChunk {
  Path path;
  std::uint8_t hop = 0;
  Chunk chunk;
  Payload payload;
  /// The chunk's time left, on this agent's clock.
  Time deadline = never;

  /// With its encoded packet, whose size depends on the path alone.
  Bytes wire_size() const { return payload.size + Bytes{72 + 8 * path.size()}; }
};

class ClassQueue {
 public:
  /// `classes` must outlive it.
  ClassQueue(const Classes& classes, Allocation allocation, std::unique_ptr<Sharing> sharing);

  bool empty() const { return flows_.empty(); }
  void push(QueuedChunk queued, Time now, Bandwidth rate);

  struct Next {
    std::optional<QueuedChunk> queued;
    /// When there will be one, if the queue holds all its chunks back for now.
    Time retry = never;
  };
  /// Call it only when the link is free and the queue is not empty.
  Next pop(Time now, Bandwidth rate);

  void on_notice(const Notice& notice);
  void clear();
  Sharing& sharing() { return *sharing_; }

 private:
  struct Queued {
    QueuedChunk queued;
    double stamp = 0;
    std::uint64_t arrival = 0;
  };

  /// The waiting chunks of one attempt. It is never empty.
  struct Flow {
    Ticket ticket{};
    std::size_t lane = 0;
    Time deadline;
    /// Among equals, the lowest goes first.
    std::uint64_t turn = 0;
    std::list<Queued> chunks;
  };

  std::size_t class_of(const QueuedChunk& queued) const;
  Flow* find(Ticket ticket);
  std::size_t spare_lane() const { return shares_.size() - 1; }
  void demote(Flow& flow, Time now, Bandwidth rate);
  void measure_load(Time now, Bandwidth rate);
  QueuedChunk take_from(Flow& flow, Time now);
  void withdraw(const Flow& flow);

  const Classes* classes_;
  std::unique_ptr<Sharing> sharing_;
  Sharing::Order order_;
  std::unique_ptr<Discipline> discipline_;
  std::vector<Flow> flows_;
  std::vector<Average> transfer_sizes_;
  std::uint64_t turns_ = 0;

  // What `measure_load` found: the load, and the first flow of each busy lane.
  Load load_;
  Shares shares_;
  std::vector<Head> heads_;
  std::vector<Flow*> leaders_;
};

}  // namespace gridq
