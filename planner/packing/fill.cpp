#include "planner/packing/fill.hpp"

#include <algorithm>
#include <functional>
#include <ranges>

namespace gridq::packing {
namespace {

constexpr std::size_t most_completions = 32;
constexpr std::size_t completions_per_draw = 4;
constexpr std::size_t candidates_drawn = 64;
constexpr std::size_t candidates_drawn_for_gaps = 512;
constexpr std::size_t rivals_per_pick = 4;
constexpr double hardness_appeal = 0.3;

double nodes_needed(const Instance& instance, AppIndex app, Count replicas) {
  return replicas / std::max<double>(1, instance.affinity().limit(app, app));
}

}  // namespace

Filler::Filler(Layout& layout, std::vector<Count> waiting, Random& random, Budget& budget)
    : layout_(layout),
      instance_(layout.instance()),
      random_(random),
      budget_(budget),
      waiting_(std::move(waiting)),
      demand_waiting_(instance_.dimensions()),
      supply_(instance_.dimensions()),
      hardness_(instance_.apps()),
      target_(instance_.dimensions()),
      price_(instance_.dimensions()) {
  for (AppIndex app = 0; app < instance_.apps(); ++app) {
    if (waiting_[app] == 0) {
      continue;
    }
    for (Count ordinal = 0; ordinal < waiting_[app]; ++ordinal) {
      tickets_.push_back({app, ordinal});
    }
    instance_.add_shares(demand_waiting_, instance_.demand(app), waiting_[app]);
    hardness_[app] = std::ranges::max(instance_.size(app)) + instance_.affinity().exclusion(app);
    hardest_last_.push_back(app);
    if (instance_.affinity().limit(app, app) < waiting_[app]) {
      widest_first_.push_back(app);
    }
  }
  replicas_waiting_ = tickets_.size();
  std::ranges::stable_sort(hardest_last_, {}, [&](AppIndex app) { return hardness_[app]; });
  std::ranges::stable_sort(widest_first_, std::greater{}, [&](AppIndex app) {
    return nodes_needed(instance_, app, instance_.replicas(app));
  });
}

Contents Filler::fill(const std::vector<std::size_t>& given) {
  for (std::span<const std::size_t> rest = given; !rest.empty() && replicas_waiting_ > 0;) {
    const std::size_t foreseen = foresee(rest);
    for (const std::size_t node : rest.first(foreseen)) {
      const Amounts room{layout_.free(node).begin(), layout_.free(node).end()};
      fill_node(node);
      instance_.add_shares(supply_, room, -1);
    }
    rest = rest.subspan(foreseen);
  }
  const Amounts& new_node = instance_.problem().new_node;
  std::ranges::fill(supply_, 0);
  instance_.add_shares(supply_, new_node, 1);
  while (replicas_waiting_ > 0 && !new_node.empty() && fill_node(layout_.add_node())) {
  }
  Contents left;
  for (const AppIndex app : std::views::reverse(hardest_last_)) {
    if (waiting_[app] > 0) {
      left.push_back({app, waiting_[app]});
    }
  }
  return left;
}

/// Sums up the room of as many nodes as the waiting demand takes, and returns their number. If the
/// later ones are short of cores, say, then cores are scarce on the first ones too.
std::size_t Filler::foresee(std::span<const std::size_t> given) {
  std::ranges::fill(supply_, 0);
  std::size_t nodes = 0;
  do {
    instance_.add_shares(supply_, layout_.free(given[nodes++]), 1);
  } while (nodes < given.size() &&
           !std::ranges::equal(supply_, demand_waiting_, std::greater_equal{}));
  return nodes;
}

bool Filler::fill_node(std::size_t node) {
  aim(node);
  if (!seed(node)) {
    return false;
  }
  std::vector<AppIndex> best;
  double best_worth = 0;
  bool settled = false;
  for (std::size_t attempt = 0; attempt < most_completions && !settled; ++attempt) {
    if (attempt % completions_per_draw == 0) {
      draw_candidates(node, candidates_drawn);
    }
    complete(node);
    settled = good_enough(node);
    if (attempt == 0 || settled || worth(node) > best_worth) {
      best_worth = worth(node);
      best = trial_;
    }
    take_back(node);
    settled = settled || budget_.timed_out();
  }
  for (const AppIndex app : best) {
    put(node, app);
  }
  // One draw may have missed the small replicas, or held too few to fill a large node.
  do {
    commit();
    draw_candidates(node, good_enough(node) ? candidates_drawn : candidates_drawn_for_gaps);
    complete(node);
  } while (!trial_.empty());
  return true;
}

void Filler::aim(std::size_t node) {
  constexpr double nothing = 1e-9;
  const auto pressure = [&](std::size_t dimension) {
    return supply_[dimension] > nothing
               ? std::max(0.0, demand_waiting_[dimension]) / supply_[dimension]
               : 0;
  };
  double highest = nothing;
  for (std::size_t dimension = 0; dimension < target_.size(); ++dimension) {
    highest = std::max(highest, pressure(dimension));
  }
  for (std::size_t dimension = 0; dimension < target_.size(); ++dimension) {
    const double scarcity = pressure(dimension) / highest;
    target_[dimension] = (1 - scarcity) * instance_.share(layout_.free(node)[dimension], dimension);
    price_[dimension] = price_of(scarcity);
  }
}

bool Filler::seed(std::size_t node) {
  while (!hardest_last_.empty() && waiting_[hardest_last_.back()] == 0) {
    hardest_last_.pop_back();
  }
  // An application that must spread over most of the nodes to come cannot wait for its turn.
  const double urgent = std::ranges::max(demand_waiting_) / 2;
  for (const AppIndex app : widest_first_) {
    if (nodes_needed(instance_, app, instance_.replicas(app)) < urgent) {
      break;
    }
    while (waiting_[app] > 0 && nodes_needed(instance_, app, waiting_[app]) >= urgent &&
           layout_.admits(node, app)) {
      put(node, app);
    }
  }
  for (const AppIndex app : std::views::reverse(hardest_last_)) {
    if (waiting_[app] > 0 && layout_.admits(node, app)) {
      put(node, app);
      break;
    }
  }
  const bool seeded = !trial_.empty();
  commit();
  return seeded;
}

void Filler::draw_candidates(std::size_t node, std::size_t draws) {
  candidates_.clear();
  const bool all = tickets_.size() <= draws;
  for (std::size_t draw = 0; draw < std::min(draws, tickets_.size()); ++draw) {
    const Ticket ticket = tickets_[all ? draw : random_.below(tickets_.size())];
    if (ticket.ordinal < waiting_[ticket.app] &&
        fits(instance_.demand(ticket.app), layout_.free(node))) {
      candidates_.push_back(ticket.app);
    }
  }
}

void Filler::complete(std::size_t node) {
  budget_.poll();
  std::vector<AppIndex> open = candidates_;
  while (!open.empty()) {
    // The rivals gather at the front. A node only gets fuller, so a misfit is dropped for good.
    std::size_t rivals = 0;
    std::size_t winner = 0;
    double best_appeal = 0;
    while (rivals < std::min(rivals_per_pick, open.size())) {
      std::swap(open[rivals], open[rivals + random_.below(open.size() - rivals)]);
      const AppIndex app = open[rivals];
      if (waiting_[app] == 0 || !layout_.admits(node, app)) {
        open[rivals] = open.back();
        open.pop_back();
        continue;
      }
      if (const double score = appeal(node, app); rivals == 0 || score > best_appeal) {
        best_appeal = score;
        winner = rivals;
      }
      ++rivals;
    }
    if (rivals > 0) {
      put(node, open[winner]);
    }
  }
}

/// High for a hard replica that leaves the node's room in the mix that is wanted.
double Filler::appeal(std::size_t node, AppIndex app) const {
  double least = 1;
  double most = -1;
  for (std::size_t dimension = 0; dimension < target_.size(); ++dimension) {
    const double to_go = instance_.share(layout_.free(node)[dimension], dimension) -
                         instance_.size(app)[dimension] - target_[dimension];
    least = std::min(least, to_go);
    most = std::max(most, to_go);
  }
  return hardness_appeal * hardness_[app] - (most - least);
}

double Filler::worth(std::size_t node) const {
  double wasted = 0;
  for (std::size_t dimension = 0; dimension < price_.size(); ++dimension) {
    wasted += price_[dimension] * instance_.share(layout_.free(node)[dimension], dimension);
  }
  return -wasted;
}

/// Whether the scarcest resource is used up, and the others nearly in proportion.
bool Filler::good_enough(std::size_t node) const {
  constexpr double leeway = 1.5;
  for (std::size_t dimension = 0; dimension < target_.size(); ++dimension) {
    if (instance_.share(layout_.free(node)[dimension], dimension) > leeway * target_[dimension]) {
      return false;
    }
  }
  return true;
}

void Filler::put(std::size_t node, AppIndex app) {
  layout_.add(node, app);
  --waiting_[app];
  trial_.push_back(app);
}

void Filler::take_back(std::size_t node) {
  for (const AppIndex app : std::views::reverse(trial_)) {
    layout_.remove(node, app);
    ++waiting_[app];
  }
  trial_.clear();
}

void Filler::commit() {
  for (const AppIndex app : trial_) {
    instance_.add_shares(demand_waiting_, instance_.demand(app), -1);
  }
  replicas_waiting_ -= trial_.size();
  trial_.clear();
  if (4 * replicas_waiting_ < 3 * tickets_.size()) {
    std::erase_if(tickets_, [&](Ticket ticket) { return ticket.ordinal >= waiting_[ticket.app]; });
  }
}

}  // namespace gridq::packing
