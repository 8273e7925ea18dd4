// What a live grid tells a plan: its resources, which of them can run a task, and for how long.
#pragma once

#include "broker/roster.hpp"
#include "client/batch/request.hpp"
#include "history/prediction/run_times.hpp"

namespace gridq::batch {

class GridView {
 public:
  /// What is known of one task before it is submitted.
  struct Prospect {
    Requirements requirements;
    Bytes size;
    /// Under which the history may have it, the best first.
    std::vector<std::string> names;
  };

  GridView(Client& client, const Request& request);

  /// The cheapest resources that are up, with a slot for each task that fits at once. Pools'
  /// workers are left out, since they may be gone by a task's turn.
  std::vector<Node> nodes() const;
  /// Throws an InputError unless the grid has this resource.
  void require(const std::string& node) const;
  Prospect prospect_of(const Entry& entry) const;
  /// True also for a node that the grid knows nothing of.
  bool can_run(const Prospect& task, const std::string& node) const;

  /// Asks for the history that `predict` needs for these tasks.
  void recall(const std::vector<Prospect>& tasks);
  std::optional<Duration> predict(const Prospect& task, const std::string& node) const;

 private:
  Client& client_;
  const Request& request_;
  std::map<std::string, ResourceView> resources_;
  std::vector<std::string> up_;
  prediction::RunTimes run_times_;
};

}  // namespace gridq::batch
