// The report.html of an experiment.
#pragma once

#include "sim/experiment/findings.hpp"
#include "sim/experiment/timeline.hpp"

namespace gridq::sim {

/// One for each colour. It also bounds the page's size.
inline constexpr std::size_t most_variants_drawn = 12;

/// `timeline_of` takes the number of a run.
std::string report_page(const Findings& findings,
                        const std::function<Timeline(std::size_t)>& timeline_of);

}  // namespace gridq::sim
