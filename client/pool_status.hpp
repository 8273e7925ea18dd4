// Pools, as `status` shows them.
#pragma once

#include <nlohmann/json.hpp>

#include "messages/client.hpp"

namespace gridq {

/// A table after an empty line, or nothing if there are no pools.
std::string pools_text(const Status& status);
nlohmann::ordered_json pools_json(const Status& status);

}  // namespace gridq
