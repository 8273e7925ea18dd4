#pragma once

#include "live/desk/office.hpp"

namespace gridq::live {

/// The grid as its broker sees it. The cost does not grow with the tasks that wait.
Status survey(const Office& office, const std::map<std::string, Peer>& peers);

}  // namespace gridq::live
