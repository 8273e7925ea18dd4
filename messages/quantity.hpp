// Amounts whose unit is part of their type. They are the vocabulary of the protocol.
#pragma once

#include <compare>
#include <cstdint>
#include <limits>

namespace gridq {

template <class Unit, class Number = double>
class Quantity {
 public:
  constexpr Quantity() = default;
  constexpr explicit Quantity(Number value) : value_(value) {}

  /// In the base unit: seconds, bytes, instructions, or one of those per second.
  constexpr Number value() const { return value_; }
  constexpr double real() const { return static_cast<double>(value_); }

  constexpr auto operator<=>(const Quantity&) const = default;
  constexpr Quantity operator+(Quantity other) const { return Quantity{value_ + other.value_}; }
  constexpr Quantity operator-(Quantity other) const { return Quantity{value_ - other.value_}; }
  constexpr Quantity& operator+=(Quantity other) { return *this = *this + other; }
  constexpr Quantity& operator-=(Quantity other) { return *this = *this - other; }
  constexpr Quantity operator*(Number factor) const { return Quantity{value_ * factor}; }
  constexpr Quantity operator/(Number divisor) const { return Quantity{value_ / divisor}; }
  constexpr double operator/(Quantity other) const { return real() / other.real(); }

 private:
  Number value_{};
};

using Duration = Quantity<struct Seconds>;
using Bytes = Quantity<struct Octets, std::uint64_t>;
using Bandwidth = Quantity<struct OctetsPerSecond>;
using Work = Quantity<struct Instructions>;
using Speed = Quantity<struct InstructionsPerSecond>;
using Frequency = Quantity<struct PerSecond>;

inline constexpr Duration forever{std::numeric_limits<double>::infinity()};
inline constexpr Bandwidth unlimited{std::numeric_limits<double>::infinity()};

constexpr Duration operator/(Bytes size, Bandwidth rate) {
  return Duration{size.real() / rate.value()};
}
constexpr Duration operator/(Work work, Speed speed) {
  return Duration{work.value() / speed.value()};
}
constexpr Work operator*(Speed speed, Duration time) { return Work{speed.value() * time.value()}; }

/// A price is money for a core-hour.
constexpr double cost_of(Duration core_time, double price) {
  return core_time.value() / 3600 * price;
}

/// An instant on one agent's monotonic clock. It means nothing to another, so it is never sent.
class Time {
 public:
  constexpr Time() = default;
  constexpr explicit Time(double seconds) : seconds_(seconds) {}

  constexpr double seconds() const { return seconds_; }

  constexpr auto operator<=>(const Time&) const = default;
  constexpr Time operator+(Duration span) const { return Time{seconds_ + span.value()}; }
  constexpr Time operator-(Duration span) const { return Time{seconds_ - span.value()}; }
  constexpr Duration operator-(Time other) const { return Duration{seconds_ - other.seconds_}; }

 private:
  double seconds_ = 0;
};

inline constexpr Time never{std::numeric_limits<double>::infinity()};

}  // namespace gridq
