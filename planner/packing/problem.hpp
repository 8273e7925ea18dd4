// Capacity planning as vector packing, with replicas and limits on what may share a node.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <vector>

namespace gridq::packing {

/// Whole numbers, so that a node that is exactly full is not lost to rounding.
using Amount = std::int64_t;
/// One amount for each dimension. A dimension is a resource, or one time step of a resource.
using Amounts = std::vector<Amount>;
using AppIndex = std::uint32_t;
using Count = std::uint32_t;

inline constexpr Amount largest_amount = 1'000'000'000'000'000;
inline constexpr Count no_limit = std::numeric_limits<Count>::max();

/// A node that holds the owner of this limit holds at most `most` replicas of `other`, which may
/// be the owner itself.
struct Limit {
  AppIndex other = 0;
  Count most = 0;
};

struct App {
  std::string name;
  Count replicas = 1;
  /// Of one replica.
  Amounts demand;
  std::vector<Limit> limits;
};

struct Group {
  AppIndex app = 0;
  Count replicas = 0;

  bool operator==(const Group&) const = default;
};

/// What a node holds: at most one group of each application, and no empty group.
using Contents = std::vector<Group>;

struct Node {
  std::string name;
  Amounts capacity;
  Contents running;
};

struct Problem {
  std::vector<App> apps;
  /// The nodes that exist already.
  std::vector<Node> nodes;
  /// The capacity of each further node. Empty if none may be added.
  Amounts new_node;
  /// How many running replicas may change node.
  std::size_t most_moves = 0;
};

struct Placement {
  /// The problem's nodes, in order and perhaps empty, and then the new ones.
  std::vector<Contents> nodes;
  /// The replicas for which no room was found.
  Contents unplaced;

  bool operator==(const Placement&) const = default;
};

inline bool fits(std::span<const Amount> demand, std::span<const Amount> room) {
  for (std::size_t dimension = 0; dimension < demand.size(); ++dimension) {
    if (demand[dimension] > room[dimension]) {
      return false;
    }
  }
  return true;
}

inline Count replicas_of(const Contents& contents, AppIndex app) {
  for (const Group& group : contents) {
    if (group.app == app) {
      return group.replicas;
    }
  }
  return 0;
}

std::size_t replicas_in(const Contents& contents);
std::size_t replicas_in(const Problem& problem);
std::size_t nodes_used(const Placement& placement);

/// How many times `demand` fits in `room`; `no_limit` if it asks for nothing.
Count times_within(std::span<const Amount> demand, std::span<const Amount> room);

/// The most replicas of an application that a node of this capacity could hold.
Count most_per_node(const Problem& problem, AppIndex app, std::span<const Amount> capacity);

/// The capacity of a placement's node, be it given or new.
const Amounts& capacity_of(const Problem& problem, std::size_t node);

/// The most that any node has, in each dimension.
Amounts largest_capacity(const Problem& problem);

/// The applications of which not even an empty node could hold one replica.
std::vector<AppIndex> misfits(const Problem& problem);

}  // namespace gridq::packing
