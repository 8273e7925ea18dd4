// Jobs and tasks as rows of a list, and the form that finds them.
#pragma once

#include "client/selection.hpp"
#include "web/dashboard/blocks.hpp"

namespace gridq::web {

Cell job_link(const Visit& visit, const std::string& label);
Cell state_cell(const JobInfo& job);
Cell state_cell(const TaskRecord& record);
/// Why it waits or failed, or else where it went.
Cell cause_cell(Client& client, const Selected& selected);

/// With the columns Job, State, Name, User and Ends. It has no rows yet.
List job_list(std::string title);
std::vector<Cell> job_row(const Visit& visit, const Selected& selected);

void add_search_form(Body& body, const Visit& visit);

}  // namespace gridq::web
