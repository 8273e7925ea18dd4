// Ends restartable tasks for one that a pause cannot help, because it lacks their memory or GPUs.
// docs/pipelines.md has the rule.
#pragma once

#include "broker/dispatch/outlook.hpp"

namespace gridq {

/// `standing` is that of `task`.
bool may_restart(const Contender& pressing, const Assignment& task, Contender standing,
                 const Contest& contest, Time now);

/// Those on one resource whose end would let the task start, with the least work lost. None if
/// there are no such, or if enough are being ended already.
Restarts choose_restarts(const GridView& grid, const Outlook& task, Candidates candidates,
                         Time now);

}  // namespace gridq
