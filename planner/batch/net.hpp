// A Petri net, and the sequential processes in it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/errors.hpp"
#include "messages/quantity.hpp"

namespace gridq::batch {

using PlaceIndex = std::size_t;
using TransitionIndex = std::size_t;

struct Net {
  struct Place {
    std::string name;
    Origin origin;
    /// Their names. A plain token has none.
    std::vector<std::string> tokens;
  };

  struct Transition {
    std::string name;
    Origin origin;
    /// Zero if the net does not say.
    Duration time;
    std::string command;
  };

  struct Arc {
    PlaceIndex place = 0;
    TransitionIndex transition = 0;
    bool to_place = false;
    std::size_t weight = 1;
    /// The one token that it takes, or empty for any.
    std::string token;
  };

  std::vector<Place> places;
  std::vector<Transition> transitions;
  std::vector<Arc> arcs;
};

/// From taking a token of a resource place to returning it.
struct Way {
  PlaceIndex resource = 0;
  /// As in the arc that takes it.
  std::string token;
  /// Of all the transitions on the way.
  Duration time;
};

struct Step {
  /// The first transition of its first way.
  TransitionIndex transition = 0;
  /// One of them is taken.
  std::vector<Way> ways;
};

/// Each token of `start` goes through the steps once.
struct Process {
  PlaceIndex start = 0;
  std::vector<Step> steps;
};

/// Throws an InputError that names the place or transition by which the net is anything else, or
/// by which its tokens take more than `most_steps` steps in all.
std::vector<Process> find_processes(const Net& net, std::size_t most_steps);

}  // namespace gridq::batch
