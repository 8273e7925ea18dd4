// What a broker asks of every order, whoever sent it. docs/reliability.md lists the limits.
#pragma once

#include "agents/config/settings.hpp"
#include "messages/client.hpp"

namespace gridq::live {

/// Throws an InputError that names the limit.
void check_limits(const Order& order);
/// The part of that which an edit can change.
void check_terms(const JobTerms& terms);
/// Whether its user could ever run one of its tasks.
void check_caps(const JobTerms& terms, const People& people);

}  // namespace gridq::live
