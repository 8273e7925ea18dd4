#pragma once

#include "broker/broker.hpp"
#include "live/journal/sqlite_journal.hpp"

namespace gridq::live {

/// The grid as its broker sees it, without the services. The cost does not grow with the tasks that
/// wait.
/// Adds what an attempt that has started holds. A paused one holds no cores.
void add_use(const Attempt& attempt, Needs& used);

Status grid_status(const Broker& broker, SqliteJournal& journal,
                   const std::map<std::string, Admission>& peers);

}  // namespace gridq::live
