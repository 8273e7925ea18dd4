#include "client/history.hpp"

#include <algorithm>
#include <iterator>

namespace gridq {

std::vector<HistoryRecord> fetch_history(Client& client, QueryHistory query) {
  std::vector<HistoryRecord> records;
  for (bool more = true; more;) {
    auto page = client.ask<HistoryPage>(query);
    std::ranges::move(page.records, std::back_inserter(records));
    query.after = page.last;
    more = page.more;
  }
  return records;
}

}  // namespace gridq
