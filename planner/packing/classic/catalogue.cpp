#include "planner/packing/classic/catalogue.hpp"

#include "planner/packing/classic/app_centric.hpp"
#include "planner/packing/classic/node_centric.hpp"

namespace gridq::packing {
namespace {

using Order = AppCentric::Order;
using Fit = AppCentric::Fit;
using Form = Measure::Form;
using Score = NodeCentric::Score;
using Scale = NodeCentric::Scale;

/// A piece of a heuristic, with its piece of the name and of the summary.
template <class Value>
struct Part {
  std::string name;
  std::string summary;
  Value value;
};

template <class Value>
using Parts = std::vector<Part<Value>>;

Parts<Weighting> weightings() {
  const Parts<Weight> weights{{"-average", ", average weights", Weight::average},
                              {"-exponential", ", exponential weights", Weight::exponential},
                              {"-surrogate", ", surrogate weights", Weight::surrogate},
                              {"-inverse", ", inverse average weights", Weight::inverse}};
  const Parts<Basis> bases{{"", "", Basis::all},
                           {"-waiting", " of the replicas left", Basis::waiting},
                           {"-room", " of the room left", Basis::room}};
  Parts<Weighting> parts;
  for (const auto& weight : weights) {
    for (const auto& basis : bases) {
      parts.push_back(
          {weight.name + basis.name, weight.summary + basis.summary, {weight.value, basis.value}});
    }
  }
  return parts;
}

Parts<Measure> measures() {
  const Parts<Form> forms{{"-avg", " by average", Form::sum}, {"-max", " by maximum", Form::max}};
  Parts<Measure> parts{
      {"-avgexpo", " by average exponential", {.weight = Weight::exponential}},
      {"-surrogate", " by surrogate", {.weight = Weight::surrogate}},
      {"-extendedsum", " by extended sum", {.weight = Weight::inverse, .whole_app = true}}};
  for (const auto& form : forms) {
    parts.push_back({form.name, form.summary, {.form = form.value}});
    for (const auto& [name, summary, weighting] : weightings()) {
      parts.push_back({form.name + name,
                       form.summary + summary,
                       {form.value, weighting.weight, weighting.basis, weighting.basis}});
    }
  }
  return parts;
}

template <class Rule>
void add_with_measures(std::vector<Heuristic>& heuristics, const Parts<Rule>& families) {
  for (Part<Rule> family : families) {
    for (const auto& measure : measures()) {
      family.value.measure = measure.value;
      heuristics.push_back(
          {family.name + measure.name, family.summary + measure.summary, family.value});
    }
  }
}

void add_node_centric(std::vector<Heuristic>& heuristics) {
  const Parts<Score> scores{{"ncd-dotproduct", "Node-centric by dot product", Score::dot_product},
                            {"ncd-fitness", "Node-centric by fitness", Score::fitness},
                            {"ncd-l2norm", "Node-centric by L2 norm", Score::l2_norm},
                            {"ncd-tightfill", "Node-centric by tight fill", Score::tight_fill}};
  const Parts<Scale> scales{{"", "", Scale::none},
                            {"-productnorm", ", over the product of the norms", Scale::both_norms},
                            {"-roomnorm", ", over the room's squared norm", Scale::room_norm}};
  for (const auto& score : scores) {
    for (const auto& scale : scales) {
      heuristics.push_back({score.name + scale.name, score.summary + scale.summary,
                            NodeCentric{.score = score.value, .scale = scale.value}});
    }
    for (const auto& weighting : weightings()) {
      heuristics.push_back({score.name + weighting.name, score.summary + weighting.summary,
                            NodeCentric{score.value, weighting.value}});
    }
  }
}

}  // namespace

std::vector<Heuristic> classic_heuristics() {
  std::vector<Heuristic> heuristics{
      {"ff", "First Fit", AppCentric{}},
      {"ffd-degree", "First Fit Decreasing by number of limits",
       AppCentric{Order::most_limits_first}},
      {"medea-tp", "Medea's Tag Popularity, the same as ffd-degree",
       AppCentric{Order::most_limits_first}},
      {"medea-nc", "Medea's Node Candidates", AppCentric{Order::fewest_nodes_first}},
      {"lrasched-fitness", "LRASched's Fitness, the same as ncd-fitness",
       NodeCentric{Score::fitness}}};
  add_with_measures<AppCentric>(
      heuristics, {{"ffd", "First Fit Decreasing", {Order::largest_first, Fit::first}},
                   {"bf", "Best Fit", {Order::given, Fit::best}},
                   {"bfd", "Best Fit Decreasing", {Order::largest_first, Fit::best}},
                   {"wf", "Worst Fit", {Order::given, Fit::worst}},
                   {"wfd", "Worst Fit Decreasing", {Order::largest_first, Fit::worst}}});
  add_with_measures<Spreading>(
      heuristics, {{"spreadwfd", "Spreading with binary search", {Spreading::Search::bisect}},
                   {"stepwfd", "Spreading with stepwise decrease", {Spreading::Search::stepwise}}});
  add_node_centric(heuristics);
  return heuristics;
}

}  // namespace gridq::packing
