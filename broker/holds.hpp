// Which of a job's tasks are held: ascending ranges, which may cover tasks that the job lacks.
#pragma once

#include "messages/job.hpp"

namespace gridq {

bool is_held(const JobTerms& terms, std::uint32_t task);
void set_held(JobTerms& terms, TaskRange tasks, bool held);

}  // namespace gridq
