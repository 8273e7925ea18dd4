// How an attempt ends, in the same terms under every executor.
#pragma once

#include <stdexcept>

#include "messages/job.hpp"

namespace gridq::live {

/// `status` is as `wait` gives it.
Ending ending_of(int status);
Ending failed_launch(const std::string& resource, const std::runtime_error& error);
Ending past_time_limit(const Command& command);

}  // namespace gridq::live
