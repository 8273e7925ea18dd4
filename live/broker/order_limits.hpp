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
/// The same for ranges that do not ascend, or hold too many.
void check_tasks(const std::vector<TaskRange>& ranges);
/// Throws an InputError unless the order has just the tasks of a job that it comes `--after-each`.
void check_same_tasks(const Order& order, const JobInfo& earlier);

/// Whether its client sends files before the order.
bool needs_upload(const Order& order, bool is_owner);

}  // namespace gridq::live
