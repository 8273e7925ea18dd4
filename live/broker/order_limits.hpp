// What a broker asks of every order, whoever sent it. docs/reliability.md lists the limits.
#pragma once

#include "messages/client.hpp"

namespace gridq::live {

/// Throws an InputError that names the limit.
void check_limits(const Order& order);

}  // namespace gridq::live
