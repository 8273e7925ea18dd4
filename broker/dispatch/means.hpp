// Holds a task to its job's purchase and budget, and keeps it off workers that it would outlast.
#pragma once

#include "broker/dispatch/outlook.hpp"

namespace gridq {

/// The time that a worker of that lifetime must have left, if a task is to be sent there.
Duration stay_needed(const Job& job, const Forecast& forecast, const Estimate& estimate,
                     Duration lifetime);

/// Whether a task that is expected to take so long could start there with all the unspent money.
bool could_afford(const Job& job, Duration expected, const ResourceView& resource);

/// Whether what is left of its job's budget lets the task start there.
bool can_afford(const Job& job, const Outlook& task, const ResourceView& resource);

struct WithinMeans {
  std::vector<const ResourceView*> candidates;
  /// Another job that needs the same may have more of them.
  bool is_particular = false;
};

WithinMeans within_means(const Job& job, const Outlook& task, Candidates candidates, Time now);

/// The task goes there, and so may use up a permit. Returns its allowance, or 0 if it needs none.
double pay_for(Job& job, const Outlook& task, const ResourceView& resource);

}  // namespace gridq
