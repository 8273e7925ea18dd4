// The users of a grid's status, for people and for programs.
#pragma once

#include <nlohmann/json.hpp>

#include "messages/client.hpp"

namespace gridq {

/// Empty while there is one user without a cap, and starts are not paused.
std::string users_text(const Status& status);
nlohmann::ordered_json users_json(const Status& status);

}  // namespace gridq
