// What the dashboard's pages show.
#pragma once

#include "client/client.hpp"
#include "web/dashboard/trend.hpp"

namespace gridq::web {

Body grid_view(Client& client, const Status& status, const Trend& trend);

/// `id` is like 7 or 7.3. Throws an InputError if there is no such job.
Body job_view(Client& client, const std::string& id);

}  // namespace gridq::web
