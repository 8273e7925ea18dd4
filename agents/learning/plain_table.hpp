// A learner's table of zeros, with a named weight for each state and for each action in it.
#pragma once

#include <map>

#include "agents/learning/learner.hpp"

namespace gridq {

class PlainTable {
 public:
  static constexpr double beta = 200;

  explicit PlainTable(Learner learner) : learner_(std::move(learner)) {}

  /// None, one, or more: all that a state tells of a number of jobs.
  static std::size_t level_of(std::size_t jobs) { return std::min<std::size_t>(jobs, 2); }
  static const char* level_name(std::size_t level);

  /// A value is the sum of two weights. The state's takes up what all its actions have in common,
  /// so that one which is seldom taken does not fall behind when all values drift.
  enum class Kind : std::uint8_t { state, action };

  /// The weight that `key` stands for. `name_it` is called when that is new.
  template <class NameIt>
  Feature feature(Kind kind, std::uint64_t key, NameIt name_it) {
    const auto [entry, is_new] =
        features_.try_emplace({kind, key}, static_cast<Feature>(cells_.size()));
    if (is_new) {
      cells_.push_back({kind, name_it()});
      load(entry->second);
    }
    return entry->second;
  }

  Learner& learner() { return learner_; }
  void save(LearnedTable& table) const;
  void load(const LearnedTable& table);

 private:
  struct Cell {
    Kind kind{};
    std::string name;
  };

  void load(Feature feature);

  Learner learner_;
  std::map<std::pair<Kind, std::uint64_t>, Feature> features_;
  std::vector<Cell> cells_;
  LearnedTable loaded_;
};

}  // namespace gridq
