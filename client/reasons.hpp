// Why a job waits or went where it did, in words.
#pragma once

#include "client/selection.hpp"

namespace gridq {

/// Of several tasks it explains the first that waits; or else that failed; or else the first.
Explanation ask_why(Client& client, const Selected& selected);

/// The task's state, and its cause if it has one.
std::string state_and_cause(const Explanation& explanation);
/// A sentence each.
std::vector<std::string> details_of(const Explanation& explanation);

}  // namespace gridq
