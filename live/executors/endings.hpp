// How an attempt ends, in the same terms under every executor.
#pragma once

#include "live/files/stream_source.hpp"
#include "messages/job.hpp"

namespace gridq::live {

/// `status` is as `wait` gives it.
Ending ending_of(int status);
Ending failed_launch(const std::string& resource, const std::runtime_error& error);
Ending past_time_limit(const Command& command);

/// Makes a private folder, with the folders that the command's outputs lie in.
void make_job_folder(const fs::path& folder, const Command& command);
/// After a success it adds the command's outputs to the stream, and fails if one is missing.
Ending with_outputs(Ending ending, const fs::path& folder, const Command& command,
                    StreamSource& stream);

}  // namespace gridq::live
