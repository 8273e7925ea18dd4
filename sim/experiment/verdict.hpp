// The sentence with which a report opens.
#pragma once

#include "sim/experiment/findings.hpp"

namespace gridq::sim {

/// Which policy won, and by how much. Missed deadlines decide, and mean response where those are
/// about even. A sweep's points count alike; with only one policy they are what is compared.
std::string verdict_on(const Findings& findings);

}  // namespace gridq::sim
