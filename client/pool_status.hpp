// Pools, as `status` and the dashboard show them.
#pragma once

#include <nlohmann/json.hpp>

#include "messages/client.hpp"

namespace gridq {

/// Its name, its running, starting and stopping workers, its spending, its delay and its remark.
std::vector<std::string> cells_of(const PoolStatus& pool);
/// A table after an empty line, or nothing if there are no pools.
std::string pools_text(const Status& status);
nlohmann::ordered_json pools_json(const Status& status);

}  // namespace gridq
