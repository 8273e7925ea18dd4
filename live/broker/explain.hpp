// Says in words why a job waits, or where it cannot run.
#pragma once

#include "broker/broker.hpp"
#include "live/broker/job_files.hpp"

namespace gridq::live {

/// What a submitter should know about the resources that are ruled out.
std::vector<std::string> placement_warnings(const Broker& broker, const Requirements& requirements);

/// `record` is that of one task.
Explanation explain(const TaskRecord& record, const Broker& broker, const JobFiles& files);

}  // namespace gridq::live
