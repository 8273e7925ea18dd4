// What the dashboard's pages show.
#pragma once

#include "cli/live/dashboard/trend.hpp"
#include "live/client/client.hpp"

namespace gridq::cli {

report::Body grid_view(live::Client& client, const Status& status, const Trend& trend);

/// `id` is like 7 or 7.3. Throws an InputError if there is no such job.
report::Body job_view(live::Client& client, const std::string& id);

}  // namespace gridq::cli
