// Tells an observer how the sharing policies divide cores and links.
#pragma once

#include "agents/sharing/table.hpp"
#include "sim/observer.hpp"
#include "sim/runtime/calendar.hpp"

namespace gridq::sim {

/// The same policies, of which those that the observer wants to watch report to it.
SharingTable watched(const SharingTable& sharings, const Calendar& calendar, Observer& observer);

}  // namespace gridq::sim
