#include "client/pool_status.hpp"

#include <fmt/format.h>

#include "base/strings.hpp"
#include "base/text_table.hpp"
#include "base/units.hpp"

namespace gridq {

std::vector<std::string> cells_of(const PoolStatus& pool) {
  const std::string cap = pool.max_spend < no_budget ? " of " + money_text(pool.max_spend) : "";
  return {pool.name,
          fmt::format("{} of {}", pool.running, pool.max_workers),
          std::to_string(pool.starting),
          std::to_string(pool.stopping),
          pool.price > 0 || pool.spent > 0 ? money_text(pool.spent) + cap : "",
          pool.delay > Duration{} ? to_text(pool.delay) : "",
          pool.remark};
}

std::string pools_text(const Status& status) {
  TextTable table{{"pool", ">running", ">starting", ">stopping", ">spent", ">start takes", ""}};
  for (const PoolStatus& pool : status.pools) {
    table.add(cells_of(pool));
  }
  return status.pools.empty() ? "" : '\n' + table.text();
}

nlohmann::ordered_json pools_json(const Status& status) {
  using Value = nlohmann::ordered_json;
  Value pools = Value::array();
  for (const PoolStatus& pool : status.pools) {
    pools.push_back({{"name", pool.name},
                     {"running", pool.running},
                     {"starting", pool.starting},
                     {"stopping", pool.stopping},
                     {"max_workers", pool.max_workers},
                     {"price", pool.price},
                     {"spent", pool.spent},
                     {"max_spend", pool.max_spend < no_budget ? Value(pool.max_spend) : Value{}},
                     {"start_delay", pool.delay > Duration{} ? Value(pool.delay.value()) : Value{}},
                     {"remark", valid_utf8(pool.remark)}});
  }
  return pools;
}

}  // namespace gridq
