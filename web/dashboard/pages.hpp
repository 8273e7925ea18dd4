// The dashboard's pages. Each is in the file of its name, and adds its blocks to the body.
#pragma once

#include "client/client.hpp"
#include "web/dashboard/blocks.hpp"
#include "web/dashboard/trend.hpp"

namespace gridq::web {

void grid_page(Client& client, const Visit& visit, const Status& status, const Trend& trend,
               Body& body);
/// These two throw an InputError for what names no job or no state.
void jobs_page(Client& client, const Visit& visit, Body& body);
void job_page(Client& client, const Visit& visit, const std::string& id, Body& body);
void learned_page(Client& client, Body& body);

}  // namespace gridq::web
