// A plan as CSV, as JSON and as text.
#pragma once

#include <string>
#include <vector>

#include "cli/plan/pack/draft.hpp"
#include "planner/packing/pack.hpp"

namespace gridq::cli::pack {

class Report {
 public:
  Report(const Study& study, const packing::Options& options, const packing::Plan& plan);

  std::string csv() const;
  std::string json(bool with_placement) const;
  std::string text(bool with_placement) const;
  /// Names the replicas that found no room.
  std::string unplaced() const { return listing(plan_.placement.unplaced); }

 private:
  /// Of one resource on some nodes, at the time step when it is tightest.
  struct Use {
    double demand = 0;
    double capacity = 0;

    double share() const { return capacity > 0 ? demand / capacity : 0; }
  };

  Use use_of(const Resource& resource, std::span<const std::size_t> nodes) const;
  double gap() const;
  std::string listing(const packing::Contents& contents) const;
  std::string node_table() const;
  std::string change_table() const;
  std::string resource_table() const;
  std::string verdict() const;

  const packing::Problem& problem_;
  const std::vector<Resource>& resources_;
  const packing::Options& options_;
  const packing::Plan& plan_;
  std::vector<std::string> node_names_;
  std::vector<std::size_t> used_nodes_;
  /// Whether anything runs now. If not, the changes only repeat the placement.
  bool running_ = false;
};

std::string algorithm_list(bool as_json);

}  // namespace gridq::cli::pack
