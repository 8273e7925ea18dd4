#include "agents/learning/plain_table.hpp"

#include <algorithm>
#include <array>

namespace gridq {
namespace {

constexpr const char* choices_key = "choices made";
constexpr double state_boost = 10;

}  // namespace

const char* PlainTable::level_name(std::size_t level) {
  return std::array{"0", "1", "2 or more"}.at(level);
}

void PlainTable::save(LearnedTable& table) const {
  for (Feature feature = 0; feature < cells_.size(); ++feature) {
    learner_.save(feature, cells_[feature].name, table);
  }
  if (learner_.choices() > 0) {
    table[choices_key] = static_cast<double>(learner_.choices());
  }
}

void PlainTable::load(Feature feature) {
  const auto& [kind, name] = cells_[feature];
  learner_.load(feature, name, loaded_);
  Values::Pace pace{.boost = kind == Kind::state ? state_boost : 1};
  pace.visits = loaded_.contains(name) ? pace.visits : 0;
  learner_.set_pace(feature, pace);
}

void PlainTable::load(const LearnedTable& table) {
  loaded_ = table;
  for (Feature feature = 0; feature < cells_.size(); ++feature) {
    load(feature);
  }
  const auto choices = table.find(choices_key);
  learner_.set_choices(choices == table.end()
                           ? 0
                           : static_cast<std::uint64_t>(std::clamp(choices->second, 0.0, 1e15)));
}

}  // namespace gridq
