// A plan and a run as people read them, in the terminal and as a page.
#pragma once

#include "client/batch/runner.hpp"

namespace gridq::batch {

/// "skipped" for a task that never started.
std::string state_text(const Outcome& outcome);

std::string plan_text(const Agenda& agenda, const Plan& plan);
std::string plan_page(const Agenda& agenda, const Plan& plan, const std::string& source);

std::string run_text(const Agenda& agenda, const Plan& plan, const Run& run);
std::string run_page(const Agenda& agenda, const Plan& plan, const Run& run,
                     const std::string& source);

}  // namespace gridq::batch
