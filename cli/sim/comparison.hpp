// The table that `gridq sim` prints: a row for each policy, with means over its seeds.
#pragma once

#include "sim/experiment.hpp"

namespace gridq::cli {

std::string comparison(const sim::Findings& findings, std::size_t seeds);

}  // namespace gridq::cli
