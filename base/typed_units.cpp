#include "base/typed_units.hpp"

#include <fmt/format.h>

#include <cctype>

#include "base/errors.hpp"
#include "base/strings.hpp"

namespace gridq {
namespace {

/// Slurm's M:S, H:M:S, D-H, D-H:M and D-H:M:S.
std::optional<Duration> slurm_duration(std::string_view text) {
  const std::size_t dash = text.find('-');
  const bool has_days = dash != std::string_view::npos;
  const auto days = has_days ? parse_number<std::uint32_t>(text.substr(0, dash)) : 0U;
  const std::vector<std::string_view> parts = split(text.substr(dash + 1), ':');
  if (!days || parts.empty() || parts.size() > 3 || (!has_days && parts.size() == 1)) {
    return std::nullopt;
  }

  Duration sum{*days * 86'400.0};
  Duration unit{has_days || parts.size() == 3 ? 3600.0 : 60.0};
  for (const std::string_view& part : parts) {
    const auto number = parse_number<std::uint32_t>(part);
    if (!number || (&part != parts.data() && *number > 59)) {
      return std::nullopt;
    }
    sum += unit * *number;
    unit = unit / 60;
  }
  return sum;
}

/// Where a number follows a unit, or the text's size. The e of 1e3 is no unit.
std::size_t end_of_first_amount(std::string_view text) {
  const std::size_t unit = text.find_first_not_of("0123456789.eE+- ");
  return std::min(text.find_first_of("0123456789", unit), text.size());
}

}  // namespace

template <>
Duration parse_typed(std::string_view text) {
  text = trim(text);
  if (const std::optional<Duration> span = slurm_duration(text)) {
    return *span;
  }
  if (text.find(':') != std::string_view::npos) {
    throw InputError(fmt::format(R"("{}" is no length of time; write it like "1h30m" or "1:30:00")",
                                 printable(text)));
  }

  Duration sum;
  do {
    const std::size_t end = end_of_first_amount(text);
    sum += parse_quantity<Duration>(text.substr(0, end));
    text.remove_prefix(end);
  } while (!text.empty());
  return sum;
}

template <>
Bytes parse_typed(std::string_view text) {
  text = trim(text);
  const char unit = text.empty() ? ' ' : static_cast<char>(std::toupper(text.back() & 0x7f));
  const std::string_view number = trim(text.substr(0, text.size() - 1));
  if (std::string_view{"KMGT"}.find(unit) != std::string_view::npos &&
      parse_number<double>(number) >= 0.0) {
    return parse_quantity<Bytes>(fmt::format("{}{}iB", number, unit));
  }
  return parse_quantity<Bytes>(text);
}

}  // namespace gridq
