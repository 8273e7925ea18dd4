// The files that describe a plan.
#pragma once

#include "planner/formats/batch/agenda.hpp"

namespace gridq::batch {

/// It holds all that `batch run` needs.
std::string plan_json(const Agenda& agenda, const Plan& plan);

struct Planned {
  Agenda agenda;
  Plan plan;
};

Planned read_plan_json(const std::string& text, const std::string& source);

/// In CPLEX's LP format. Nothing if the program would be too large to be of use.
std::optional<std::string> lp_text(const Agenda& agenda, const Plan& plan);

/// A Kubernetes Job for each task, pinned to its node. `batch_name` starts their names.
std::string job_manifests(const Agenda& agenda, const Plan& plan, const std::string& batch_name,
                          std::uint32_t cpus);
/// The account with which a Job waits for those before it.
std::string access_manifests();

}  // namespace gridq::batch
