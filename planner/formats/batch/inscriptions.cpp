#include "planner/formats/batch/inscriptions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "base/words.hpp"
#include "planner/formats/batch/agenda.hpp"

namespace gridq::batch {
namespace {

/// At each `separator` that stands outside brackets and quotes.
std::vector<std::string_view> split_outside(std::string_view text, std::string_view separator) {
  std::vector<std::string_view> parts;
  std::size_t start = 0;
  int depth = 0;
  bool quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    quoted = quoted != (letter == '"');
    if (quoted) {
      at += letter == '\\' ? 1 : 0;
    } else if (letter == '(' || letter == '[' || letter == '{') {
      ++depth;
    } else if (letter == ')' || letter == ']' || letter == '}') {
      --depth;
    } else if (depth == 0 && at >= start && text.substr(at).starts_with(separator)) {
      parts.push_back(trim(text.substr(start, at - start)));
      start = at + separator.size();
    }
  }
  parts.push_back(trim(text.substr(start)));
  return parts;
}

bool is_between(std::string_view text, char open, char close) {
  return text.size() >= 2 && text.front() == open && text.back() == close;
}

std::string_view inside(std::string_view text) { return trim(text.substr(1, text.size() - 2)); }

bool is_word(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_' || letter == '\'' || letter > 127;
  });
}

std::optional<std::string> token_name(std::string_view value) {
  if (is_between(value, '(', ')')) {
    value = split_outside(inside(value), ",").front();
  }
  if (is_between(value, '"', '"')) {
    return std::string{inside(value)};
  }
  // A value of an index colour set, such as node(2).
  if (const std::size_t open = value.find('(');
      open != std::string_view::npos && value.ends_with(')') && is_word(value.substr(0, open)) &&
      parse_number<int>(inside(value.substr(open)))) {
    return fmt::format("{}{}", value.substr(0, open), inside(value.substr(open)));
  }
  return is_word(value) ? std::optional{std::string{value == "dot" ? "" : value}} : std::nullopt;
}

void add_term(std::string_view term, std::size_t most, Multiset& multiset) {
  std::string_view value = split_outside(term, "@").front();
  if (const std::string_view stamp = trim(term.substr(value.size())); stamp.starts_with("@+")) {
    multiset.delay = std::max(multiset.delay, parse_delay(stamp).value_or(Duration{}));
  } else if (!stamp.empty() && parse_number<double>(trim(stamp.substr(1))) != 0.0) {
    throw InputError(fmt::format("{} is not there at time 0, when a batch starts", quote(term)));
  }
  std::size_t count = 1;
  const std::size_t mark = value.find_first_of("`'");
  if (const auto stated = parse_number<std::size_t>(trim(value.substr(0, mark)));
      stated && mark != std::string_view::npos) {
    count = *stated;
    value = trim(value.substr(mark + 1));
  }
  const std::optional<std::string> name = token_name(value);
  if (!name) {
    throw InputError(
        fmt::format("{} is code, which a plan cannot evaluate; write tokens, as in x or 1`a++1`b",
                    quote(term)));
  }
  if (count > most - multiset.tokens.size()) {
    throw InputError(fmt::format("there are more than {} tokens", most));
  }
  multiset.tokens.insert(multiset.tokens.end(), count, *name);
}

}  // namespace

Multiset parse_multiset(std::string_view text, std::size_t most) {
  text = trim(text);
  const bool is_list = is_between(text, '[', ']');
  Multiset multiset;
  for (std::string_view term :
       is_list ? split_outside(inside(text), ",") : split_outside(text, "++")) {
    term = term.starts_with('+') ? trim(term.substr(1)) : term;  // Timed multisets add with +++.
    if (!term.empty() && term != "empty") {
      add_term(term, most, multiset);
    }
  }
  return multiset;
}

std::optional<Duration> parse_delay(std::string_view text) {
  text = trim(text.substr(std::min(text.find_first_not_of("@+ \t\r\n"), text.size())));
  const bool constant = !text.empty() &&
                        std::isdigit(static_cast<unsigned char>(text.front())) != 0 &&
                        text.find_first_of("*/+(") == std::string_view::npos;
  return constant ? std::optional{parse_time(text)} : std::nullopt;
}

}  // namespace gridq::batch
