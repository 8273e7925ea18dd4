// Decides which lane of a link sends next. The packets themselves stay in the ClassQueue.
#pragma once

#include <optional>
#include <span>

#include "agents/sharing/sharing.hpp"

namespace gridq {

/// The packet that a lane would send next.
struct Head {
  std::size_t lane = 0;
  Bytes size;
  /// What `admit` gave for it.
  double stamp = 0;
};

struct Turn {
  /// A position among the heads, or nothing if the link must idle until `retry`.
  std::optional<std::size_t> head;
  Time retry = never;
};

class Discipline {
 public:
  virtual ~Discipline() = default;

  virtual void set_shares(const Shares& shares) = 0;
  /// A packet joins a lane.
  virtual double admit(std::size_t lane, Bytes size, Time now, Bandwidth rate) = 0;
  /// A packet leaves a lane unsent.
  virtual void withdraw(std::size_t lane, Bytes size) = 0;
  /// The link is free. The head that is chosen counts as sent.
  virtual Turn take_turn(std::span<const Head> heads, Time now, Bandwidth rate) = 0;
};

}  // namespace gridq
