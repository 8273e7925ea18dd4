// Small helpers for text that users wrote or will read.
#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gridq {

std::string_view trim(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
/// Lines may end in LF or CRLF, or in CR if there is no LF. The last needs no ending.
std::vector<std::string_view> split_lines(std::string_view text);

/// Drops a UTF-8 byte order mark and converts UTF-16 that has one, as Windows tools save files.
std::string as_utf8(std::string text);

/// Valid UTF-8 for any bytes: each byte that is not part of a character becomes `\xNN`.
std::string valid_utf8(std::string_view bytes);

/// As `valid_utf8`, with control characters escaped too, so that it cannot drive a terminal.
std::string printable(std::string_view bytes);

/// The whole of `text` as a number, or nothing.
template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  Number number{};
  const char* const end = text.data() + text.size();
  const auto [rest, error] = std::from_chars(text.data(), end, number);
  return error == std::errc{} && rest == end ? std::optional{number} : std::nullopt;
}

/// The remedy for an unknown word: `did you mean "x"?` if one is close, else the choices.
std::string suggest(std::string_view word, const std::vector<std::string>& choices);

}  // namespace gridq
