#include "planner/formats/packing/amounts.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>

#include "base/errors.hpp"
#include "base/strings.hpp"
#include "base/table_reader.hpp"
#include "base/units.hpp"

namespace gridq::packing {
namespace {

/// The size of one unit. It is not applied by `parse_quantity`, which would round 0.2GiB up to a
/// whole byte, so that five no longer fit in 1GiB.
std::pair<double, Unit> read_unit(std::string_view symbol, std::string_view text) {
  if (symbol.empty() || resource_key(symbol) == "cores") {
    return {1, Unit::number};
  }
  if (symbol == "m") {
    return {1e-3, Unit::number};
  }
  const std::string one = fmt::format("1 {}", symbol);
  try {
    if (symbol.ends_with("ps") || symbol.ends_with("/s")) {
      return {parse_quantity<Bandwidth>(one).value(), Unit::bytes_per_second};
    }
    return {parse_quantity<Bytes>(one).real(), Unit::bytes};
  } catch (const InputError&) {
    throw InputError(fmt::format(
        "{} has an unknown unit; write it like 2, 500m, 512MiB, 4GB or 100Mbps", quote(text)));
  }
}

}  // namespace

void Series::append(std::string_view text, std::string_view implied) {
  text = trim(text);
  const char* const end = text.data() + text.size();
  double number = 0;
  const auto [rest, error] = std::from_chars(text.data(), end, number);
  if (error != std::errc{} || !std::isfinite(number) || number < 0) {
    throw InputError(
        fmt::format("{} is not an amount of zero or more, such as 2 or 4GiB", quote(text)));
  }
  const auto [size, read] = read_unit(rest == end ? implied : trim({rest, end}), text);
  if (number * size > static_cast<double>(largest_amount)) {
    throw InputError(
        fmt::format("{} is above the limit of 1e15; use a larger unit throughout", quote(text)));
  }
  if (number > 0 && unit != Unit::any && unit != read) {
    throw InputError(
        fmt::format("{} is not in the kind of unit of the values before it", quote(text)));
  }
  unit = number > 0 ? read : unit;
  values.push_back(number * size);
}

Series parse_series(std::string_view text, std::string_view implied) {
  Series series;
  if (!text.starts_with('[') || !text.ends_with(']')) {
    series.append(text, implied);
    return series;
  }
  for (const std::string_view value : split(text.substr(1, text.size() - 2), ',')) {
    series.append(value, implied);
  }
  return series;
}

Count parse_count(std::string_view text) {
  if (const auto plain = parse_number<Count>(text); plain && *plain <= most_replicas) {
    return *plain;
  }
  // "2.000" may be two thousand.
  const double count = text.ends_with(".000") ? -1 : parse_number<double>(text).value_or(-1);
  if (count < 0 || count > most_replicas || count != std::floor(count)) {
    throw InputError(
        fmt::format("{} is not a whole number from 0 to {}", quote(text), most_replicas));
  }
  return static_cast<Count>(count);
}

std::string resource_key(std::string_view name) {
  using Synonym = std::pair<std::string_view, std::string_view>;
  static constexpr std::array<Synonym, 8> synonyms{{{"core", "cores"},
                                                    {"cpu", "cores"},
                                                    {"cpus", "cores"},
                                                    {"vcpu", "cores"},
                                                    {"vcpus", "cores"},
                                                    {"mem", "memory"},
                                                    {"ram", "memory"},
                                                    {"gpu", "gpus"}}};
  std::string key = fold_heading(name);
  for (const auto& [spelling, meaning] : synonyms) {
    if (key == spelling) {
      return std::string{meaning};
    }
  }
  return key;
}

std::string amount_text(double value, Unit unit) {
  constexpr double gibibyte = 1 << 30;
  if (unit == Unit::bytes) {
    return value < gibibyte ? fmt::format("{:.6g}MiB", value * 1024 / gibibyte)
                            : fmt::format("{:.6g}GiB", value / gibibyte);
  }
  return unit == Unit::bytes_per_second ? to_text(Bandwidth{value}) : fmt::format("{:.10g}", value);
}

std::string_view unit_name(Unit unit) {
  if (unit == Unit::bytes) {
    return "bytes";
  }
  return unit == Unit::bytes_per_second ? "bytes/s" : "number";
}

}  // namespace gridq::packing
