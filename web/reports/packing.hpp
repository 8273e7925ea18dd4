// A plan as CSV, as JSON, as text and as a page.
#pragma once

#include <string>
#include <vector>

#include "cli/plan/pack/draft.hpp"
#include "planner/packing/pack.hpp"
#include "report/body.hpp"

namespace gridq::cli::pack {

class Report {
 public:
  Report(const Study& study, const packing::Options& options, const packing::Plan& plan);

  std::string csv() const;
  std::string json(bool with_placement) const;
  std::string text(bool with_placement) const;
  std::string html(const std::string& file) const;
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
  report::Table node_table() const;
  report::Table change_table() const;
  report::Table resource_table() const;
  report::Chart use_chart() const;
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
