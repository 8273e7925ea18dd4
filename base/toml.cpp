#include "base/toml.hpp"

#include <fmt/core.h>

#include "base/errors.hpp"
#include "base/strings.hpp"

namespace gridq {

/// toml++ limits the nesting of values, but follows a dotted key until its stack runs out.
void check_key_depth(std::string_view line, const Origin& origin) {
  constexpr std::size_t most_parts = 64;
  std::size_t dots = 0;
  char quote = '\0';
  for (std::size_t i = 0; i < line.size(); ++i) {
    const char letter = line[i];
    if (quote != '\0') {
      i += quote == '"' && letter == '\\' ? 1 : 0;
      quote = letter == quote ? '\0' : quote;
    } else if (letter == '#') {
      return;
    } else if (letter == '"' || letter == '\'') {
      quote = letter;
    } else if (letter == ',' || letter == '=') {
      dots = 0;
    } else if (letter == '.' && i > 0 && line[i - 1] != '.' && ++dots == most_parts) {
      throw InputError(origin, fmt::format("a dotted key can have {} parts", most_parts));
    }
  }
}

toml::table parse_toml(std::string bytes, const std::string& file) {
  const std::string text = as_utf8(std::move(bytes));
  const std::vector<std::string_view> lines = split(text, '\n');
  for (Origin origin{file, 1}; origin.line <= lines.size(); ++origin.line) {
    check_key_depth(lines[origin.line - 1], origin);
  }
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    const std::size_t line = error.source().begin.line;
    const std::string_view quoted = line >= 1 && line <= lines.size() ? trim(lines[line - 1]) : "";
    throw InputError(Origin{file, line},
                     fmt::format(R"(`{}` is not valid TOML ({}); text and amounts need straight )"
                                 R"(quotes, as in speed = "250MIPS")",
                                 printable(quoted.substr(0, 80)), printable(error.description())));
  }
}

}  // namespace gridq
