// Watches a run for `--out`: writes its jobs as they end, and sums them up for the report.
#pragma once

#include <map>

#include "sim/experiment/jobs_csv.hpp"
#include "sim/experiment/learning_curves.hpp"
#include "sim/experiment/resource_names.hpp"
#include "sim/experiment/timeline.hpp"

namespace gridq::sim {

class Recorder final : public Observer {
 public:
  Recorder(const GridConfig& config, const std::filesystem::path& jobs_file);

  void on_job(const JobOutcome& job) override;
  void on_outage(const std::string& what, bool down, Time now) override;
  OnShares watch_shares(const std::string& agent, std::optional<AgentId> neighbour) override;

  /// Closes the file of jobs. `twin` is that of `LearningCurves`, or empty if the run has none.
  Timeline finish(const std::string& twin);

 private:
  web::Chart placement_chart();
  void add_share_charts(web::Body& body);

  const GridConfig& config_;
  JobsCsv jobs_;
  std::size_t first_resource_;
  ResourceGroups groups_;
  std::map<AgentId, const AgentConfig*> agents_;

  /// By the time of submission.
  web::Bins outcomes_;
  web::Bins placed_;
  double count_ = 0;
  web::Gantt gantt_;
  LearningCurves learning_{config_};
  /// For the cores or links of each table: a series for each class, and a last one of the time in
  /// which they were contended.
  std::map<std::string, web::Bins> shares_;
  std::vector<web::Mark> marks_;
  /// The marks of the outages that have not ended.
  std::map<std::string, std::size_t> open_marks_;
};

}  // namespace gridq::sim
