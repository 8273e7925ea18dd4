// The rescheduler's learning mode: it explores, stores what came of its attempts, and learns from
// them after each episode.
//
// The estimate of a layout is the demand that it leaves unmet over the model's horizon. Readings
// give each replica's demand wherever it runs, so they tell afterwards what both the old and the
// new layout would have left. A move's reward is the difference, less its price. Moves that were
// only considered can be judged in the same way, which makes each attempt train far more.
#pragma once

#include <deque>

#include "services/policies/learned.hpp"

namespace gridq::services {

class Learner {
 public:
  Learner(Model model, const Analyzer& analyzer, Random random)
      : model_(std::move(model)), analyzer_(analyzer), random_(random) {}

  void set_exploration(double share) { exploration_ = share; }

  /// At the start of each pass.
  void observe(const Layout& layout);
  /// The first move of a pass may be a random one.
  std::optional<Move> choose(const Layout& layout, bool is_first);
  /// Before the layout changes.
  void on_move(const Layout& layout, const Move& move);
  ReschedulerTrained end_episode();

 private:
  /// A replica on a node, whose harm will be known once the horizon has passed.
  struct Stay {
    Model::Features features{};
    Use capacity;
    ReplicaId replica{};
    std::vector<ReplicaId> others;
  };

  struct Attempt {
    std::uint64_t round = 0;
    Stay before;
    Stay after;
    /// Of a move that was made.
    std::optional<double> price;
  };

  struct Experience {
    Model::Features features{};
    double harm = 0;
  };

  static Stay stay_of(const Layout& layout, std::size_t tenant, std::size_t node);
  void note(const Layout& layout, const Move& move, std::optional<double> price);
  void judge_older_than(std::size_t readings);
  std::optional<double> harm_of(const Stay& stay, std::size_t readings) const;
  void store(const Experience& experience);

  Model model_;
  const Analyzer& analyzer_;
  Random random_;
  double exploration_ = 0;
  std::deque<Attempt> open_;
  std::vector<Experience> memory_;
  std::size_t unlearned_ = 0;
  std::uint64_t rewarded_ = 0;
  double rewards_ = 0;
};

}  // namespace gridq::services
