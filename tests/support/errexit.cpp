#include "tests/support/errexit.hpp"

#include <algorithm>
#include <array>
#include <regex>
#include <utility>

#include "base/strings.hpp"

namespace gridq::testing {
namespace {

using Brackets = std::pair<std::string_view, std::string_view>;

/// What is between these is text, an expression, or a list whose status is kept.
constexpr std::array opaque{Brackets{"'", "'"}, Brackets{"\"", "\""},       Brackets{"[[ ", " ]]"},
                            Brackets{"(", ")"}, Brackets{"<<EOS", "\nEOS"}, Brackets{"# ", "\n"}};

/// The script with all that is opaque blanked out, on the same lines.
std::string commands_of(std::string_view script) {
  std::string shown{script};
  std::vector<std::string_view> open;
  for (std::size_t i = 0; i < script.size();) {
    const std::string_view rest = script.substr(i);
    const std::string_view closer = open.empty() ? "" : open.back();
    const bool literal = closer == "'" || closer.starts_with('\n');
    const auto opened = std::ranges::find_if(
        opaque, [&](const Brackets& brackets) { return rest.starts_with(brackets.first); });
    const bool hidden = !open.empty();
    std::size_t size = 1;
    if (hidden && rest.starts_with(closer)) {
      size = closer.size();
      open.pop_back();
    } else if (!literal && rest.starts_with('\\')) {
      size = std::min<std::size_t>(2, rest.size());
    } else if (closer == "\"" && rest.starts_with("$(")) {
      size = 2;
      open.emplace_back(")");
    } else if (!literal && closer != "\"" && opened != opaque.end()) {
      size = opened->first.size();
      open.push_back(opened->second);
    }
    for (; size > 0; --size, ++i) {
      if ((hidden || !open.empty()) && shown[i] != '\n') {
        shown[i] = '_';
      }
    }
  }
  return shown;
}

}  // namespace

std::vector<std::string> unnoticed_failures(std::string_view script) {
  static const std::regex status_is_used{
      R"(\b(if|elif|while|until) .*?; *(then|do)\b|^ *\w+__ \{ [^;]*; \}$)"};
  static const std::regex status_is_lost{R"(&&|(^|;) *! (?![^;]*\|\|))"};
  const std::string commands = commands_of(script);
  std::vector<std::string> found;
  for (const std::string_view line : split_lines(commands)) {
    if (std::regex_search(std::regex_replace(std::string{line}, status_is_used, ""),
                          status_is_lost)) {
      found.emplace_back(
          script.substr(static_cast<std::size_t>(line.data() - commands.data()), line.size()));
    }
  }
  return found;
}

}  // namespace gridq::testing
