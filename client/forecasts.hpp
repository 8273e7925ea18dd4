// A job's forecast, for people and for scripts.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "messages/watching.hpp"

namespace gridq {

/// Such as "in 3min 20s" or "no history", for a column. Empty if there is nothing to say.
std::string end_text(const EndForecast& forecast);
/// "overdue", "at risk" or nothing.
std::string_view risk_text(const EndForecast& forecast);
/// A sentence each: when it should end, how its deadline stands, and what would meet that.
std::vector<std::string> forecast_sentences(const EndForecast& forecast, const Needs& needs);

/// `expected_end`, `at_risk` and their kin. `now` is when the forecast was heard.
nlohmann::ordered_json to_json(const EndForecast& forecast, const Needs& needs, double now);

}  // namespace gridq
