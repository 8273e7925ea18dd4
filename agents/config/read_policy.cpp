#include <fmt/core.h>

#include "agents/config/parts.hpp"

namespace gridq::config {
namespace {

/// Classes that state no reserve split what the others leave.
std::vector<JobClass> read_classes(const std::vector<Section>& tables) {
  std::vector<JobClass> classes;
  double reserved = 0;
  double unstated = 0;
  for (const Section& table : tables) {
    table.allow({"deadline", "expire", "weight", "reserve"});
    classes.push_back({.name = table.name(),
                       .deadline = table.positive<Duration>("deadline").value_or(forever),
                       .expire = table.positive<Duration>("expire").value_or(forever),
                       .weight = table.number("weight", 0.001, 1000).value_or(1),
                       .reserve = table.number("reserve", 0, 1).value_or(0)});
    reserved += classes.back().reserve;
    unstated += table.has("reserve") ? 0 : 1;
    if (reserved > 1 + 1e-9) {
      table.refuse("reserve",
                   fmt::format("the reserves add up to {:.3g}; keep their sum to 1", reserved));
    }
  }
  for (std::size_t i = 0; i < classes.size(); ++i) {
    if (!tables[i].has("reserve") && reserved < 1) {
      classes[i].reserve = (1 - reserved) / unstated;
    }
  }
  return classes;
}

}  // namespace

std::vector<std::string> policy_keys() {
  return {"placement",        "sharing",        "quarantine", "late_binding",
          "prediction",       "learned",        "frozen",     "prior",
          "congestion_price", "alpha",          "gamma",      "lambda",
          "exploration",      "beta",           "reward_met", "reward_missed",
          "fair_share",       "path_deadlines", "forecast"};
}

PolicySettings read_policy(const Section& table, const PolicyNames& policies,
                           const GridConfig& config) {
  PolicySettings policy = config.policy;
  policy.placement = table.one_of("placement", policies.placements).value_or(policy.placement);
  policy.sharing = table.one_of("sharing", policies.sharings).value_or(policy.sharing);
  policy.quarantine = table.boolean("quarantine").value_or(policy.quarantine);
  policy.late_binding = table.boolean("late_binding").value_or(policy.late_binding);
  policy.prediction = table.boolean("prediction").value_or(policy.prediction);
  policy.fair_share = table.boolean("fair_share").value_or(policy.fair_share);
  policy.path_deadlines = table.boolean("path_deadlines").value_or(policy.path_deadlines);
  policy.forecast = table.has("forecast") ? table.boolean("forecast") : policy.forecast;
  policy.frozen = table.boolean("frozen").value_or(policy.frozen);
  if (const std::optional<std::string> folder = table.text("learned")) {
    if (folder->empty()) {
      table.refuse("learned", R"(is empty; name a folder, like "trained")");
    }
    policy.learned = config.file.parent_path() / *folder;
  }
  if (table.has("congestion_price")) {
    policy.congestion_price = table.number("congestion_price", 0, 1000);
  }

  LearnerSettings& learner = policy.learner;
  learner.prior = table.boolean("prior").value_or(learner.prior);
  learner.alpha = table.number("alpha", 0, 1).value_or(learner.alpha);
  learner.gamma = table.number("gamma", 0, 1).value_or(learner.gamma);
  learner.lambda = table.number("lambda", 0, 1).value_or(learner.lambda);
  learner.exploration = table.number("exploration", 0, 1).value_or(learner.exploration);
  learner.beta = table.has("beta") ? table.number("beta", 0, 1e6) : learner.beta;
  learner.reward_met =
      table.has("reward_met") ? table.number("reward_met", -1000, 1000) : learner.reward_met;
  learner.reward_missed =
      table.number("reward_missed", -1000, 1000).value_or(learner.reward_missed);
  return policy;
}

void read_policy_and_classes(const Section& top, const PolicyNames& policies, GridConfig& config) {
  const Section policy = top.table("policy");
  // With plugins their loader checks the keys, since it alone knows their tables.
  if (!policy.has("plugins")) {
    std::vector<std::string> keys = policy_keys();
    keys.emplace_back("plugins");
    policy.allow(keys);
  }
  config.policy = read_policy(policy, policies, config);

  const std::vector<Section> tables = top.named_tables("class");
  if (tables.size() > most_classes) {
    top.refuse("class",
               fmt::format("there are {} classes; keep them to {}", tables.size(), most_classes));
  }
  for (const JobClass& built_in : Classes{}) {
    if (top.table("class").has(built_in.name)) {
      top.table("class").refuse(built_in.name,
                                "this is the class of jobs that name none; rename it");
    }
  }
  config.classes = Classes{read_classes(tables)};
}

}  // namespace gridq::config
