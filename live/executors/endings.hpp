// How an attempt ends, in the same terms under every executor.
#pragma once

#include <stdexcept>

#include "live/executors/job_output.hpp"
#include "live/executors/process/process_trees.hpp"
#include "messages/job.hpp"

namespace gridq::live {

/// `status` is as `wait` gives it.
Ending ending_of(int status);
/// Of a command that ran in `folder`. What its own output cannot have said is noted there.
Ending ending_of(const ProcessTrees::Exit& exit, const Command& command, const fs::path& folder,
                 JobOutput& output);
Ending failed_launch(const std::string& resource, const std::runtime_error& error);
/// Also says so if the program was left behind when the command went to a private folder.
Ending failed_launch(const std::string& resource, const std::runtime_error& error,
                     const Command& command);
Ending past_memory_limit(const Command& command);
Ending past_time_limit(const Command& command);

}  // namespace gridq::live
