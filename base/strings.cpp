#include "base/strings.hpp"

#include <fmt/format.h>
#include <boost/nowide/utf/convert.hpp>

#include <algorithm>
#include <cctype>
#include <numeric>

namespace gridq {
namespace {

namespace utf = boost::nowide::utf;

unsigned byte_at(std::string_view text, std::size_t index) {
  return static_cast<unsigned char>(text[index]);
}

/// The length of the well-formed character that `text` starts with, or 0.
std::size_t character_length(std::string_view text) {
  const char* end = text.data();
  const utf::code_point code = utf::utf_traits<char>::decode(end, text.data() + text.size());
  return code == utf::illegal || code == utf::incomplete
             ? 0
             : static_cast<std::size_t>(end - text.data());
}

bool starts_with_control(std::string_view text) {
  const unsigned lead = byte_at(text, 0);
  return lead < 0x20 || lead == 0x7F || (lead == 0xC2 && byte_at(text, 1) < 0xA0);
}

std::string escape(std::string_view bytes, bool controls_too) {
  std::string text;
  while (!bytes.empty()) {
    const std::size_t length = character_length(bytes);
    if (length == 0 || (controls_too && starts_with_control(bytes))) {
      text += fmt::format("\\x{:02x}", byte_at(bytes, 0));
      bytes.remove_prefix(1);
    } else {
      text += bytes.substr(0, length);
      bytes.remove_prefix(length);
    }
  }
  return text;
}

std::string from_utf16(std::string_view bytes, std::size_t high_byte) {
  std::u16string units;
  for (std::size_t i = 2; i + 1 < bytes.size(); i += 2) {
    units += static_cast<char16_t>(byte_at(bytes, i + high_byte) << 8U |
                                   byte_at(bytes, i + 1 - high_byte));
  }
  return utf::convert_string<char>(units.data(), units.data() + units.size());
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 0; j < to.size(); ++j) {
      const bool same = std::tolower(static_cast<unsigned char>(letter)) ==
                        std::tolower(static_cast<unsigned char>(to[j]));
      const std::size_t best = std::min({diagonal + (same ? 0 : 1), row[j] + 1, row[j + 1] + 1});
      diagonal = row[j + 1];
      row[j + 1] = best;
    }
  }
  return row.back();
}

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const std::size_t first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) {
    return text.substr(text.size());
  }
  return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t end = 0; (end = text.find(separator)) != std::string_view::npos;) {
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.push_back(text);
  return parts;
}

std::vector<std::string_view> split_lines(std::string_view text) {
  const char ending = text.find('\n') == std::string_view::npos ? '\r' : '\n';
  std::vector<std::string_view> lines = split(text, ending);
  if (lines.back().empty()) {
    lines.pop_back();
  }
  for (std::string_view& line : lines) {
    line.remove_suffix(line.ends_with('\r') ? 1 : 0);
  }
  return lines;
}

std::string as_utf8(std::string text) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    return from_utf16(text, text.starts_with("\xFF") ? 1 : 0);
  }
  if (text.starts_with("\xEF\xBB\xBF")) {
    text.erase(0, 3);
  }
  return text;
}

std::string valid_utf8(std::string_view bytes) { return escape(bytes, false); }

std::string printable(std::string_view bytes) { return escape(bytes, true); }

std::string suggest(std::string_view word, const std::vector<std::string>& choices) {
  constexpr std::size_t most_listed = 16;
  if (choices.empty()) {
    return "none is defined";
  }
  const auto distance = [&](const std::string& choice) { return edit_distance(word, choice); };
  const std::string& nearest = *std::ranges::min_element(choices, {}, distance);
  if (distance(nearest) <= std::max<std::size_t>(2, word.size() / 3)) {
    return fmt::format(R"(did you mean "{}"?)", nearest);
  }
  const auto listed = static_cast<std::ptrdiff_t>(std::min(choices.size(), most_listed));
  return fmt::format("choose from {}{}", fmt::join(choices.begin(), choices.begin() + listed, ", "),
                     choices.size() > most_listed ? ", ..." : "");
}

}  // namespace gridq
