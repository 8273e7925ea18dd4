// The part of a learned state that is in the user's terms: programs, machines and prices.
#pragma once

#include <optional>
#include <vector>

#include "agents/learning/learned.hpp"
#include "messages/quantity.hpp"

namespace gridq {

/// A broker's table of the latest price of each resource, per core-second.
inline constexpr const char* prices_table = "prices";
/// Where a resource has its own.
inline constexpr const char* own_price_table = "price";
inline constexpr const char* own_price_key = "per core-second";
/// People are shown the price of a core-minute.
inline constexpr double seconds_priced = 60;

/// One program on one resource.
struct Pairing {
  std::string program;
  std::string resource;
  double runs = 0;
  /// Of the recent ones.
  double failure_rate = 0;
  /// None until it has succeeded there.
  std::optional<Duration> run_time;
};

/// By program, and then by resource.
std::vector<Pairing> pairings_in(const Learned& learned);
/// Replaces all that `learned` had.
void set_pairings(const std::vector<Pairing>& pairings, Learned& learned);

/// A saved state as tables for people to read. Throws as `parse_learned` does.
std::string describe_learned(std::string_view text);

}  // namespace gridq
