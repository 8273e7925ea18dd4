// A broker's history, as a client reads it.
#pragma once

#include "live/client/client.hpp"

namespace gridq::live {

/// All the pages of `recall`, oldest first.
std::vector<HistoryRecord> fetch_history(Client& client, Recall recall = {});

}  // namespace gridq::live
