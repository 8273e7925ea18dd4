// Watches a run for `--out`: writes its jobs as they end, and sums them up for the report.
#pragma once

#include <map>

#include "cli/sim/jobs_csv.hpp"
#include "cli/sim/resource_names.hpp"
#include "cli/sim/timeline.hpp"

namespace gridq::cli {

class Recorder final : public sim::Observer {
 public:
  Recorder(const GridConfig& config, const std::filesystem::path& jobs_file);

  void on_job(const sim::JobOutcome& job) override;
  void on_outage(const std::string& what, bool down, Time now) override;
  OnShares watch_shares(const std::string& agent, std::optional<AgentId> neighbour) override;

  /// Closes the file of jobs.
  Timeline finish();

 private:
  report::Chart placement_chart();
  void add_share_charts(report::Body& body);

  const GridConfig& config_;
  JobsCsv jobs_;
  std::size_t first_resource_;
  ResourceGroups groups_;
  std::map<AgentId, const AgentConfig*> agents_;

  /// By the time of submission.
  report::Bins outcomes_;
  report::Bins placed_;
  double count_ = 0;
  report::Gantt gantt_;
  /// For the cores or links of each table: a series for each class, and a last one of the time in
  /// which they were contended.
  std::map<std::string, report::Bins> shares_;
  std::vector<report::Mark> marks_;
  /// The marks of the outages that have not ended.
  std::map<std::string, std::size_t> open_marks_;
};

}  // namespace gridq::cli
