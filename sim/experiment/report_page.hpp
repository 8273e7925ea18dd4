// The report.html of an experiment.
#pragma once

#include "cli/sim/findings.hpp"
#include "cli/sim/timeline.hpp"

namespace gridq::cli {

/// `timeline_of` takes the number of a run.
std::string report_page(const Findings& findings,
                        const std::function<Timeline(std::size_t)>& timeline_of);

}  // namespace gridq::cli
