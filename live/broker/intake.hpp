// Checks what clients submit, and makes jobs of it.
#pragma once

#include "live/desk/office.hpp"
#include "live/net/listener.hpp"

namespace gridq::live {

/// A token names a folder, so it must be just what `random_token` gives.
void check_token(const std::string& token);

/// Both throw an InputError for what cannot be a job.
Accepted accept(const Office& office, const Identity& client, Order order);
Accepted accept(const Office& office, const Identity& client, const Retry& retry);

}  // namespace gridq::live
