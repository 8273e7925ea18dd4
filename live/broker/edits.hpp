// What an edit does to a job's terms, and to the command that was ordered.
#pragma once

#include "messages/client.hpp"

namespace gridq::live {

/// Of a job that was submitted `age` ago.
JobTerms edited(JobTerms terms, const ChangeJobs& edit, Duration age);

/// Gives the command the time limit and the thread counts of the job's present terms.
void follow_edits(Command& command, const JobTerms& ordered, const JobTerms& present);

/// For a retry, which has the needs and limits that the job had last, and may start at once.
void keep_edits(Order& order, const JobTerms& present);

}  // namespace gridq::live
