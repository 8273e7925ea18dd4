#include "base/units.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <span>
#include <vector>

#include "base/errors.hpp"
#include "base/strings.hpp"

namespace gridq {
namespace {

struct Unit {
  std::string_view symbol;
  double size;
};

struct Dimension {
  std::string_view example;
  std::vector<Unit> units;
  std::vector<Unit> other_spellings;
};

constexpr double kibi = 1024;
constexpr double mebi = kibi * kibi;
constexpr double gibi = mebi * kibi;
constexpr double tebi = gibi * kibi;

// clang-format off
Dimension dimension_of(Duration /*unit*/) {
  return {"30s",
          {{"us", 1e-6}, {"ms", 1e-3}, {"s", 1}, {"min", 60}, {"h", 3600}, {"d", 86400}},
          {{"ns", 1e-9}, {"µs", 1e-6}, {"sec", 1}, {"m", 60}}};
}
Dimension dimension_of(Bytes /*unit*/) {
  return {"50kB",
          {{"B", 1}, {"kB", 1e3}, {"MB", 1e6}, {"GB", 1e9}, {"TB", 1e12},
           {"KiB", kibi}, {"MiB", mebi}, {"GiB", gibi}, {"TiB", tebi}},
          {{"KB", 1e3}, {"kiB", kibi}, {"Ki", kibi}, {"Mi", mebi}, {"Gi", gibi}, {"Ti", tebi}}};
}
Dimension dimension_of(Bandwidth /*unit*/) {
  return {"10Mbps",
          {{"bps", 1. / 8}, {"kbps", 1e3 / 8}, {"Mbps", 1e6 / 8}, {"Gbps", 1e9 / 8},
           {"kB/s", 1e3}, {"MB/s", 1e6}, {"GB/s", 1e9}},
          {{"Kbps", 1e3 / 8}, {"Tbps", 1e12 / 8}, {"kbit/s", 1e3 / 8}, {"Mbit/s", 1e6 / 8},
           {"Gbit/s", 1e9 / 8}, {"B/s", 1}, {"Bps", 1}, {"kBps", 1e3}, {"MBps", 1e6}, {"GBps", 1e9}}};
}
Dimension dimension_of(Work /*unit*/) {
  return {"150MI",
          {{"MI", 1e6}, {"GI", 1e9}, {"flop", 1}, {"kflop", 1e3}, {"Mflop", 1e6}, {"Gflop", 1e9}},
          {{"I", 1}, {"kI", 1e3}, {"TI", 1e12}, {"Tflop", 1e12},
           {"f", 1}, {"kf", 1e3}, {"Mf", 1e6}, {"Gf", 1e9}, {"Tf", 1e12}}};
}
Dimension dimension_of(Speed /*unit*/) {
  return {"250MIPS",
          {{"MIPS", 1e6}, {"GIPS", 1e9}, {"f", 1}, {"kf", 1e3}, {"Mf", 1e6}, {"Gf", 1e9}, {"Tf", 1e12}},
          {{"flops", 1}, {"Mflops", 1e6}, {"Gflops", 1e9}, {"Tflops", 1e12}}};
}
Dimension dimension_of(Frequency /*unit*/) {
  return {"0.4/s",
          {{"/s", 1}, {"/min", 1. / 60}, {"/h", 1. / 3600}, {"/d", 1. / 86400}},
          {{"/ms", 1e3}, {"/m", 1. / 60}, {"Hz", 1}}};
}
// clang-format on

double unit_size(std::string_view text, std::string_view symbol, const Dimension& dimension) {
  for (const auto* units : {&dimension.units, &dimension.other_spellings}) {
    if (const auto unit = std::ranges::find(*units, symbol, &Unit::symbol); unit != units->end()) {
      return unit->size;
    }
  }
  std::vector<std::string_view> symbols;
  symbols.reserve(dimension.units.size());
  for (const Unit& unit : dimension.units) {
    symbols.push_back(unit.symbol);
  }
  throw InputError(fmt::format(R"("{}" has {}; write it like "{}", in one of {})", printable(text),
                               symbol.empty() ? "no unit" : "an unknown unit", dimension.example,
                               fmt::join(symbols, ", ")));
}

double parse_in_base_units(std::string_view text, const Dimension& dimension) {
  // Far above any real amount, and small enough to count bytes in 64 bits.
  constexpr double largest = 1e19;
  // Keeps the quotient of any two amounts finite.
  constexpr double smallest = 1e-12;
  const std::string_view bare = trim(text);
  double number = 0;
  const auto [rest, error] = std::from_chars(bare.data(), bare.data() + bare.size(), number);
  if (error != std::errc{} || !std::isfinite(number)) {
    throw InputError(fmt::format(R"("{}" does not start with a number; write it like "{}")",
                                 printable(text), dimension.example));
  }
  if (number < 0) {
    throw InputError(fmt::format(R"("{}" is negative; write a positive amount like "{}")",
                                 printable(text), dimension.example));
  }
  const double value = number * unit_size(text, trim({rest, bare.data() + bare.size()}), dimension);
  if (value > largest || (value > 0 && value < smallest)) {
    throw InputError(fmt::format(R"("{}" is too {}; write it like "{}")", printable(text),
                                 value > largest ? "large" : "small", dimension.example));
  }
  return value;
}

std::string in_best_unit(double value, std::span<const Unit> ascending) {
  Unit best = ascending.front();
  for (const Unit& unit : ascending) {
    if (std::abs(value) >= unit.size * 0.9995) {
      best = unit;
    }
  }
  const double scaled = value / best.size;
  return std::abs(scaled) < 999.5 ? fmt::format("{:.3g}{}", scaled, best.symbol)
                                  : fmt::format("{:.0f}{}", scaled, best.symbol);
}

}  // namespace

template <class Q>
Q parse_quantity(std::string_view text) {
  static const Dimension dimension = dimension_of(Q{});
  const double value = parse_in_base_units(text, dimension);
  if constexpr (std::is_same_v<Q, Bytes>) {
    return Bytes{static_cast<std::uint64_t>(std::round(value))};
  } else {
    return Q{value};
  }
}

template <class Q>
std::string_view example_quantity() {
  return dimension_of(Q{}).example;
}

template Duration parse_quantity(std::string_view);
template Bytes parse_quantity(std::string_view);
template Bandwidth parse_quantity(std::string_view);
template Work parse_quantity(std::string_view);
template Speed parse_quantity(std::string_view);
template Frequency parse_quantity(std::string_view);
template std::string_view example_quantity<Duration>();
template std::string_view example_quantity<Bytes>();
template std::string_view example_quantity<Bandwidth>();
template std::string_view example_quantity<Work>();
template std::string_view example_quantity<Speed>();
template std::string_view example_quantity<Frequency>();

std::string to_text(Duration duration) {
  if (duration == forever || duration == Duration{}) {
    return duration == forever ? "forever" : "0s";
  }
  return in_best_unit(duration.value(), dimension_of(duration).units);
}

std::string to_text(Bytes size) {
  constexpr std::size_t decimal_units = 5;
  const Dimension dimension = dimension_of(size);
  return in_best_unit(size.real(), std::span{dimension.units}.first(decimal_units));
}

std::string to_text(Bandwidth rate) {
  constexpr std::size_t bit_units = 4;
  const Dimension dimension = dimension_of(rate);
  return in_best_unit(rate.value(), std::span{dimension.units}.first(bit_units));
}

std::string money_text(double amount) {
  const double decimals = amount > 0 ? 2 - std::floor(std::log10(amount)) : 2;
  return fmt::format("{:.{}f}", amount, static_cast<int>(std::clamp(decimals, 2.0, 9.0)));
}

}  // namespace gridq
