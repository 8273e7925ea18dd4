#include "live/client/history.hpp"

#include <algorithm>
#include <iterator>

namespace gridq::live {

std::vector<HistoryRecord> fetch_history(Client& client, Recall recall) {
  std::vector<HistoryRecord> records;
  for (bool more = true; more;) {
    auto page = client.ask<HistoryPage>(recall);
    std::ranges::move(page.records, std::back_inserter(records));
    recall.after = page.last;
    more = page.more;
  }
  return records;
}

}  // namespace gridq::live
