// A broker's status in Prometheus's text format.
#pragma once

#include <optional>

#include "messages/client.hpp"

namespace gridq::web {

/// There is no status while the broker cannot be reached.
std::string prometheus_metrics(const std::optional<Status>& status);

}  // namespace gridq::web
