// Who uses what, and what ran, runs and is expected on each resource.
#pragma once

#include "live/broker/job_index.hpp"
#include "live/journal/event_log.hpp"

namespace gridq::live {

/// The index must be whole.
Overview overview_of(const Broker& broker, const SqliteJournal& journal, const JobIndex& index,
                     const EventLog& events);

}  // namespace gridq::live
