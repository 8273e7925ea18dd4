// Executors by the name that a resource's `executor` key gives.
#pragma once

#include <memory>

#include "live/executors/live_executor.hpp"

namespace gridq::live {

/// Throws an InputError if a resource names an executor that there is not.
void check_executors(const GridConfig& config);
std::unique_ptr<LiveExecutor> make_executor(const ExecutorContext& context);

}  // namespace gridq::live
