// The tables that compare an experiment's variants, in the terminal and on the page.
#pragma once

#include "sim/experiment/findings.hpp"
#include "web/body.hpp"

namespace gridq::sim {

/// A row for each variant, with means over its seeds.
web::Table comparison(const Findings& findings);
/// What a reader must know of that table, a sentence each.
std::vector<std::string> comparison_notes(const Findings& findings);

/// A row for each variant that has a baseline.
web::Table differences(const Findings& findings);
std::string differences_title(const Experiment& experiment);

/// What `gridq sim` prints.
std::string as_text(const Findings& findings);

}  // namespace gridq::sim
