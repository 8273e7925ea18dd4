// `least-load`: Algorithm 1 of Velayutham and Chandrasekaran, "Load Balancing for Effective
// Resource Provisioning in a Heterogeneous Cluster using Machine Learning". A node's load is the
// mean of its CPU and memory loads, weighted by what jobs of this name demand of each.
#pragma once

#include <map>
#include <unordered_map>

#include "broker/placement/placement.hpp"

namespace gridq {

class LeastLoad final : public Placement {
 public:
  explicit LeastLoad(const PlacementContext& context)
      : late_binding_(context.settings.policy.late_binding), random_(context.random) {}

  Decision place(const Applicant& task, Candidates candidates, Time now) override;
  DispatchRules rules() const override { return {.binds_late = late_binding_}; }
  void on_placed(const Placed& attempt) override;
  void on_ended(const Placed& attempt, const Result* result, Time now) override;
  void on_load(const ResourceView& resource, const MachineLoad& load, Time now) override;
  void recall(const HistoryRecord& record) override;

  /// Those that it may choose now: with late binding, only those that would start the task. They
  /// hold until the next call.
  Candidates with_room(const Applicant& task, Candidates candidates);
  /// One for each candidate, or none if there are more than a classifier could choose among.
  std::vector<NodeLoad> loads(const JobView& job, Candidates candidates, Time now);

 private:
  struct Demand {
    /// In cores.
    double cpu = 0;
    Bytes memory;
  };

  struct NodeView {
    /// What this broker's unfinished jobs there are taken to use.
    Bytes own_memory;
    /// What the last reports had beyond this broker's jobs.
    MachineLoad outside;
    double others_threads = 0;
    Time reported;
  };

  Demand demand_of(const JobView& job) const;
  void note_demand(const std::string& name, const Usage& usage);
  NodeView& view_of(const ResourceView& resource);
  MachineLoad own_load(const ResourceView& resource);
  double load_for(const Demand& demand, const ResourceView& resource, Time now);

  bool late_binding_;
  Random random_;
  std::vector<const ResourceView*> with_room_;
  std::map<std::string, Demand> demands_;
  std::vector<NodeView> nodes_;
  std::unordered_map<Ticket, Bytes> memory_of_;
};

}  // namespace gridq
