// Says in words why a job waits, or where it cannot run.
#pragma once

#include "live/desk/office.hpp"

namespace gridq::live {

/// What a submitter should know about the resources that are ruled out.
std::vector<std::string> placement_warnings(const Roster& roster, const Requirements& requirements);

Explanation explain(const Office& office, TaskId task);

}  // namespace gridq::live
