// The options for how a task runs and ends: its GPUs, its warning, its checkpoints and its limits.
#pragma once

#include "messages/client.hpp"

namespace gridq {

/// A whole number, or a share of one GPU such as 0.5.
void parse_gpus(std::string_view text, Needs& needs);
/// Such as "USR1@60s". Without a time, a minute.
void parse_warning(std::string_view text, Command& command);

/// Throws an InputError for options that contradict each other.
void check_task_options(const Order& order);

/// Whether a resource or a broker of version 0.1 would ignore something that matters in it.
bool needs_recent_resource(const Command& command);
bool needs_recent_broker(const Order& order);

}  // namespace gridq
