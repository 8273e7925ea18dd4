// A broker's history, as a client reads it.
#pragma once

#include "client/client.hpp"

namespace gridq {

/// All the pages of `query`, oldest first.
std::vector<HistoryRecord> fetch_history(Client& client, QueryHistory query = {});

}  // namespace gridq
