// The two ways to name an array's tasks.
#pragma once

#include <filesystem>

#include "messages/client.hpp"

namespace gridq {

/// Numbers and ranges with an optional step, such as "1-100" or "1,5,10-20:2".
std::vector<TaskRange> parse_array(std::string_view text);

/// The same, where a "%5" at the end lets five run at once.
void read_array(std::string_view text, Order& order);

/// Gives the order a task for each line that is not blank, without the blanks at its end.
void read_lines(const std::filesystem::path& file, Order& order);

}  // namespace gridq
