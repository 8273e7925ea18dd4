#include "history/models/words.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/errors.hpp"

namespace gridq::models {
namespace {

constexpr std::string_view spaces = " \t\r\n";

}  // namespace

std::string_view Words::word() {
  const std::size_t start = rest_.find_first_not_of(spaces);
  if (start == std::string_view::npos) {
    throw InputError("the saved model is cut short");
  }
  const std::size_t end = std::min(rest_.find_first_of(spaces, start), rest_.size());
  const std::string_view found = rest_.substr(start, end - start);
  rest_.remove_prefix(end);
  return found;
}

double Words::number() {
  const std::string_view text = word();
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size() || !std::isfinite(value)) {
    throw InputError(fmt::format("the saved model has '{:.40}' in place of a number", text));
  }
  return value;
}

std::vector<double> Words::numbers(std::size_t count) {
  std::vector<double> values;
  while (values.size() < count) {
    values.push_back(number());
  }
  return values;
}

std::size_t Words::count(std::size_t least, std::size_t most) {
  const double value = number();
  if (value < static_cast<double>(least) || value > static_cast<double>(most) ||
      value != std::floor(value)) {
    throw InputError(fmt::format("the saved model has {} in place of a whole number from {} to {}",
                                 value, least, most));
  }
  return static_cast<std::size_t>(value);
}

void Words::expect_end() const {
  if (rest_.find_first_not_of(spaces) != std::string_view::npos) {
    throw InputError("the saved model goes on past its end");
  }
}

}  // namespace gridq::models
