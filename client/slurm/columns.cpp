#include "client/slurm/columns.hpp"

#include <fmt/format.h>

#include "base/strings.hpp"

namespace gridq::slurm_commands {

std::string fill_columns(std::string_view format,
                         const std::function<std::string(char)>& value_of) {
  std::string line;
  for (std::size_t i = 0; i < format.size(); ++i) {
    const std::size_t letter =
        format[i] == '%' ? format.find_first_not_of(".#0123456789", i + 1) : format.size();
    if (letter >= format.size()) {
      line += format[i];
      continue;
    }
    const bool is_right = format[i + 1] == '.';
    const std::size_t digits = i + (is_right ? 2 : 1);
    const std::string value = printable(value_of(format[letter]));
    if (const std::uint16_t width =
            parse_number<std::uint16_t>(format.substr(digits, letter - digits)).value_or(0);
        width == 0) {
      line += value;
    } else {
      line += is_right ? fmt::format("{:>{}.{}}", value, width, width)
                       : fmt::format("{:<{}.{}}", value, width, width);
    }
    i = letter;
  }
  return line;
}

}  // namespace gridq::slurm_commands
