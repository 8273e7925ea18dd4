#include "client/scripts.hpp"

#include <fmt/core.h>

#include <optional>

#include "base/files.hpp"
#include "base/strings.hpp"

namespace gridq {
namespace {

/// It travels with every task.
constexpr Bytes largest_script{1'000'000};

/// What follows `#gridq`, if the line starts so.
std::optional<std::string_view> options_in(std::string_view line) {
  constexpr std::size_t mark = std::string_view{"#gridq"}.size();
  const bool is_marked = line.starts_with("#gridq") || line.starts_with("#GRIDQ");
  return is_marked && line.size() > mark && (line[mark] == ' ' || line[mark] == '\t')
             ? std::optional{line.substr(mark)}
             : std::nullopt;
}

/// Quotes group, and a `#` before a word starts a comment. Nothing is expanded.
std::vector<std::string> option_words(std::string_view line, const Origin& origin) {
  std::vector<std::string> words;
  for (line = trim(line); !line.empty() && !line.starts_with('#'); line = trim(line)) {
    std::string& word = words.emplace_back();
    while (!line.empty() && line.front() != ' ' && line.front() != '\t') {
      const bool is_quoted = line.front() == '"' || line.front() == '\'';
      const std::size_t end = is_quoted ? line.find(line.front(), 1) : 0;
      if (end == std::string_view::npos) {
        throw InputError(origin, "a quote is not closed");
      }
      word += is_quoted ? line.substr(1, end - 1) : line.substr(0, 1);
      line.remove_prefix(end + 1);
    }
  }
  return words;
}

}  // namespace

Script Script::read(const std::string& file) {
  Script script;
  script.name = file == "-" ? "script" : std::filesystem::path{file}.filename().string();
  const std::string text = read_text(file, largest_script);
  if (trim(text).empty() || text.find('\0') != std::string::npos) {
    throw InputError(
        Origin{file},
        trim(text).empty()
            ? "it is empty"
            : "it is not text; give a program after --, with --input if it must be copied");
  }
  const bool has_other_endings = text.substr(0, text.find('\n')).find('\r') != std::string::npos;
  script.text = has_other_endings ? "" : text;
  Origin origin{file};
  bool has_begun = false;
  for (const std::string_view line : split_lines(text)) {
    ++origin.line;
    if (has_other_endings) {
      script.text.append(line).push_back('\n');
    }
    const std::optional<std::string_view> options = options_in(trim(line));
    if (options && !has_begun) {
      std::vector<std::string> words = option_words(*options, origin);
      script.options.push_back({origin, std::move(words)});
    } else if (options && script.warnings.empty()) {
      script.warnings.push_back(
          fmt::format("{}:{}: this #gridq line is ignored, since it comes after the first command",
                      file, origin.line));
    }
    has_begun = has_begun || !(trim(line).empty() || trim(line).starts_with('#'));
  }
  return script;
}

}  // namespace gridq
