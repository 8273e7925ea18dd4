#include "planner/batch/net.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/strings.hpp"

namespace gridq::batch {
namespace {

/// A transition's arcs, by what they mean.
struct Firing {
  std::optional<PlaceIndex> from;
  std::optional<PlaceIndex> to;
  std::optional<PlaceIndex> takes;
  std::optional<PlaceIndex> returns;
  std::string token;
};

/// Where a process is between two steps.
struct Position {
  /// Nothing once its token is gone.
  std::optional<PlaceIndex> place;
  /// The next transition returns a resource as it takes one.
  bool hands_over = false;

  bool operator==(const Position&) const = default;
};

class Analysis {
 public:
  explicit Analysis(const Net& net)
      : net_(net),
        consumers_(net.places.size()),
        producers_(net.places.size()),
        inputs_(net.transitions.size()),
        outputs_(net.transitions.size()),
        is_resource_(net.places.size()),
        firings_(net.transitions.size()),
        reached_by_(net.transitions.size()) {
    for (const Net::Arc& arc : net.arcs) {
      (arc.to_place ? producers_ : consumers_)[arc.place].push_back(arc.transition);
      (arc.to_place ? outputs_ : inputs_)[arc.transition].push_back(arc.place);
    }
    find_resources();
    for (const Net::Arc& arc : net.arcs) {
      interpret(arc);
    }
    for (TransitionIndex transition = 0; transition < firings_.size(); ++transition) {
      if (!firings_[transition].from) {
        refuse_transition(
            transition, "belongs to no process: it needs an arc from a place that is no resource");
      }
    }
  }

  std::vector<Process> processes(std::size_t most_steps) {
    std::vector<Process> found;
    std::size_t steps = 0;
    for (PlaceIndex place = 0; place < net_.places.size(); ++place) {
      if (!is_marked(place) || is_resource_[place] || consumers_[place].empty()) {
        continue;
      }
      found.push_back(follow(place));
      steps += found.back().steps.size() * net_.places[place].tokens.size();
      if (steps > most_steps) {
        refuse_place(place, fmt::format("brings the tasks to more than {}", most_steps));
      }
    }
    if (const auto unreached = std::ranges::find(reached_by_, std::optional<PlaceIndex>{});
        unreached != reached_by_.end()) {
      refuse_transition(static_cast<TransitionIndex>(unreached - reached_by_.begin()),
                        "can never fire; put a token in the place where its process starts");
    }
    return found;
  }

 private:
  bool is_marked(PlaceIndex place) const { return !net_.places[place].tokens.empty(); }
  std::string name_of(PlaceIndex place) const {
    return '"' + printable(net_.places[place].name) + '"';
  }

  [[noreturn]] void refuse_place(PlaceIndex place, std::string_view problem) const {
    throw InputError(net_.places[place].origin,
                     fmt::format("place {} {}", name_of(place), problem));
  }

  [[noreturn]] void refuse_transition(TransitionIndex index, std::string_view problem) const {
    const Net::Transition& transition = net_.transitions[index];
    throw InputError(transition.origin,
                     fmt::format(R"(transition "{}" {})", printable(transition.name), problem));
  }

  /// A resource is a place that has tokens and gets them back.
  void find_resources() {
    for (PlaceIndex place = 0; place < net_.places.size(); ++place) {
      is_resource_[place] = is_marked(place) && !producers_[place].empty();
    }
    const auto all_resources = [&](const std::vector<PlaceIndex>& places) {
      return std::ranges::all_of(places, [&](PlaceIndex place) { return is_resource_[place]; });
    };
    // So is the start of a process that is drawn as a cycle. That one stands only at the ends of
    // processes, and has fewer arcs than a resource that they share.
    std::vector<bool> at_ends(net_.places.size(), true);
    for (const Net::Arc& arc : net_.arcs) {
      if (!all_resources((arc.to_place ? outputs_ : inputs_)[arc.transition])) {
        at_ends[arc.place] = false;
      }
    }
    for (std::vector<PlaceIndex> places : inputs_) {
      if (!all_resources(places)) {
        continue;
      }
      std::erase_if(places, [&](PlaceIndex place) { return !at_ends[place]; });
      const auto arcs_of = [&](PlaceIndex place) { return consumers_[place].size(); };
      std::ranges::stable_sort(places, {}, arcs_of);
      if (places.size() == 1 || (places.size() > 1 && arcs_of(places[0]) < arcs_of(places[1]))) {
        is_resource_[places.front()] = false;
      }
    }
  }

  void interpret(const Net::Arc& arc) {
    if (arc.weight != 1) {
      refuse_transition(arc.transition,
                        fmt::format("moves {} tokens of {} at once; a task takes one", arc.weight,
                                    name_of(arc.place)));
    }
    Firing& firing = firings_[arc.transition];
    const auto set = [&](std::optional<PlaceIndex>& role, fmt::string_view problem) {
      if (role) {
        refuse_transition(arc.transition,
                          fmt::format(fmt::runtime(problem), name_of(*role), name_of(arc.place)));
      }
      role = arc.place;
    };
    if (is_resource_[arc.place] && arc.to_place) {
      set(firing.returns, "returns both {} and {}; a task holds one resource");
    } else if (is_resource_[arc.place]) {
      set(firing.takes, "takes both {} and {}; a task holds one resource");
      firing.token = arc.token;
    } else if (arc.to_place) {
      set(firing.to,
          "forks into {} and {}; a process must be sequential, and a resource have tokens");
    } else {
      set(firing.from, "joins {} and {}; a process must be sequential, and a resource be returned");
    }
  }

  const Firing& fire(TransitionIndex transition) {
    if (reached_by_[transition] == start_) {
      refuse_transition(transition, "lies on a loop; a process runs each task once");
    }
    reached_by_[transition] = start_;
    return firings_[transition];
  }

  bool ends_at(std::optional<PlaceIndex> place) const {
    return !place || place == start_ || consumers_[*place].empty();
  }

  Process follow(PlaceIndex start) {
    start_ = start;
    Process process{start};
    Position position{start};
    do {
      const std::vector<TransitionIndex>& next = consumers_[*position.place];
      if (next.size() == 1 && !firings_[next.front()].takes) {
        position.place = pass(next.front());
      } else {
        process.steps.push_back(take_step(position));
      }
    } while (!ends_at(position.place));
    if (process.steps.empty()) {
      refuse_place(start, "starts a process that takes no resource, and so has no task");
    }
    return process;
  }

  /// Between tasks.
  std::optional<PlaceIndex> pass(TransitionIndex transition) {
    const Firing& firing = fire(transition);
    check_return(transition, std::nullopt);
    if (net_.transitions[transition].time > Duration{}) {
      refuse_transition(transition, "takes time but holds no resource to run on");
    }
    return firing.to;
  }

  Step take_step(Position& position) {
    const PlaceIndex place = *position.place;
    Step step{consumers_[place].front()};
    std::optional<Position> after;
    for (const TransitionIndex transition : consumers_[place]) {
      const Firing& first = firings_[transition];
      const auto is_same = [&](const Way& way) {
        return way.resource == first.takes && way.token == first.token;
      };
      if (!first.takes || std::ranges::any_of(step.ways, is_same)) {
        refuse_place(place, "is a choice, which a process may only make between resources");
      }
      Way& way = step.ways.emplace_back(Way{*first.takes, first.token});
      const Position end = hold(transition, position.hands_over, way);
      if (after && after != end) {
        refuse_place(place, "is a choice whose branches do not meet again after one task");
      }
      after = end;
    }
    position = *after;
    return step;
  }

  /// From the transition that takes the way's resource to the one that returns it.
  Position hold(TransitionIndex transition, bool handed_over, Way& way) {
    for (bool returns_earlier = handed_over;; returns_earlier = false) {
      const Firing& firing = fire(transition);
      way.time += net_.transitions[transition].time;
      if (firing.returns && !returns_earlier) {
        check_return(transition, way.resource);
        return {firing.to};
      }
      if (ends_at(firing.to)) {
        refuse_transition(transition,
                          fmt::format("ends a process that still holds {}", name_of(way.resource)));
      }
      if (consumers_[*firing.to].size() > 1) {
        refuse_place(*firing.to, "is a choice in the middle of a task");
      }
      transition = consumers_[*firing.to].front();
      if (const Firing& next = firings_[transition]; next.takes && next.returns == way.resource) {
        return {firing.to, true};
      }
      if (const std::optional<PlaceIndex> second = firings_[transition].takes) {
        refuse_transition(transition,
                          fmt::format("takes {} while {} is held; a task holds one resource",
                                      name_of(*second), name_of(way.resource)));
      }
    }
  }

  void check_return(TransitionIndex transition, std::optional<PlaceIndex> held) const {
    if (const std::optional<PlaceIndex> returned = firings_[transition].returns;
        returned && returned != held) {
      refuse_transition(transition, fmt::format("returns a token to {}, which it does not hold",
                                                name_of(*returned)));
    }
  }

  const Net& net_;
  std::vector<std::vector<TransitionIndex>> consumers_;
  std::vector<std::vector<TransitionIndex>> producers_;
  std::vector<std::vector<PlaceIndex>> inputs_;
  std::vector<std::vector<PlaceIndex>> outputs_;
  std::vector<bool> is_resource_;
  std::vector<Firing> firings_;
  /// By transition: the start of the last process that came through it.
  std::vector<std::optional<PlaceIndex>> reached_by_;
  PlaceIndex start_ = 0;
};

}  // namespace

std::vector<Process> find_processes(const Net& net, std::size_t most_steps) {
  return Analysis{net}.processes(most_steps);
}

}  // namespace gridq::batch
