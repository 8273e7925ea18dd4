// What the files and flags say, and its assembly into a problem in whole numbers.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/errors.hpp"
#include "planner/formats/packing/amounts.hpp"
#include "planner/packing/problem.hpp"

namespace gridq::packing {

/// What a replica asks for or a node has, by `resource_key`. What is absent is zero.
struct Profile {
  Origin origin;
  std::map<std::string, Series> amounts;
};

/// Numbers names in the order in which they are added.
class Names {
 public:
  /// `kind` is what they name, for messages.
  explicit Names(std::string kind) : kind_(std::move(kind)) {}

  /// Refuses an empty or repeated name.
  void add(const std::string& name, const Origin& origin);
  std::optional<std::uint32_t> find(std::string_view name) const;
  /// Refuses an unknown name, and suggests the nearest.
  std::uint32_t at(std::string_view name) const;

 private:
  std::string kind_;
  std::vector<std::string> names_;
  std::unordered_map<std::string, std::uint32_t> indexes_;
  /// For the names that are small numbers, which a large table looks up millions of times: one
  /// more than the index, or 0.
  std::vector<std::uint32_t> by_number_;
};

struct Draft {
  /// The keys of the resources that the applications ask for, in the file's order.
  std::vector<std::string> resources;
  /// Its amounts are yet to be filled in, from the profiles below.
  Problem problem;
  std::vector<Profile> demands;
  std::vector<Profile> capacities;
  std::optional<Profile> new_node;
  Names app_names{"application"};
  Names node_names{"node"};
  /// Set if the reader made the problem harder than written: a bound for the file itself.
  std::optional<std::size_t> bound_as_written;
  /// For standard error.
  std::vector<std::string> notes;

  AppIndex add_app(const std::string& name, Count replicas, Profile demand);
  /// A count makes NAME-1, NAME-2 and so on.
  void add_nodes(const std::string& name, std::optional<Count> count, const Profile& capacity);
};

struct Resource {
  std::string name;
  Unit unit = Unit::any;
  /// Its dimensions are `first` and those after it, one for each time step.
  std::size_t first = 0;
  std::size_t steps = 1;
  /// The problem's amounts count this many to the unit.
  double scale = 1;
};

struct Study {
  Problem problem;
  std::vector<Resource> resources;
};

/// With `peaks`, a demand over time counts as its highest value throughout. Throws an InputError if
/// units or time steps disagree, a resource has no capacity, or an application fits no node.
Study assemble(Draft draft, bool peaks);

}  // namespace gridq::packing
