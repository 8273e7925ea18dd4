// The format strings of squeue and sinfo, such as "%.18i %9P %j".
#pragma once

#include <functional>
#include <string>

namespace gridq::slurm_commands {

/// `value_of` gives a letter's text, which is escaped for the terminal, and padded or cut to the
/// width. A dot aligns it to the right.
std::string fill_columns(std::string_view format, const std::function<std::string(char)>& value_of);

}  // namespace gridq::slurm_commands
