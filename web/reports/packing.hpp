// A plan as CSV, as JSON, as text and as a page.
#pragma once

#include <string>
#include <vector>

#include "planner/formats/packing/draft.hpp"
#include "planner/packing/pack.hpp"
#include "web/body.hpp"

namespace gridq::packing {

class Report {
 public:
  Report(const Study& study, const Options& options, const Plan& plan);

  std::string csv() const;
  std::string json(bool with_placement) const;
  std::string text(bool with_placement) const;
  std::string html(const std::string& file) const;
  /// Names the replicas that found no room.
  std::string unplaced() const { return listing(plan_.placement.unplaced); }

 private:
  /// Of one resource on some nodes, at the time step when it is tightest.
  struct Use {
    double placed = 0;
    double capacity = 0;

    double share() const { return capacity > 0 ? placed / capacity : 0; }
  };

  Use use_of(const Resource& resource, std::span<const std::size_t> nodes) const;
  /// Of all replicas, with or without room, at its peak.
  double demand_of(const Resource& resource) const;
  double gap() const;
  std::string listing(const Contents& contents) const;
  web::Table node_table() const;
  web::Table change_table() const;
  web::Table resource_table() const;
  web::Chart use_chart() const;
  std::string verdict() const;

  const Problem& problem_;
  const std::vector<Resource>& resources_;
  const Options& options_;
  const Plan& plan_;
  std::vector<std::string> node_names_;
  std::vector<std::size_t> used_nodes_;
  /// Whether anything runs now. If not, the changes only repeat the placement.
  bool running_ = false;
};

std::string algorithm_list(bool as_json);

}  // namespace gridq::packing
