#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gridq::testing {

/// The lines of a bash script on which `set -e` would let a command fail unnoticed: on the left of
/// `&&`, or after `!`. Conditions may use both, and so may a function that is one list on one line,
/// since it returns that list's status.
std::vector<std::string> unnoticed_failures(std::string_view script);

}  // namespace gridq::testing
