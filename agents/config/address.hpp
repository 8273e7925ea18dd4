// Where an agent listens.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace gridq {

struct Address {
  /// A name, or an IPv4 or IPv6 address without brackets.
  std::string host;
  std::uint16_t port = 0;

  /// Reads HOST:PORT, with or without "tcp://". Throws an InputError that shows the form.
  static Address parse(std::string_view text);
  std::string text() const;
  /// It stands for every interface, so nobody can dial it.
  bool is_wildcard() const { return host == "*" || host == "0.0.0.0" || host == "::"; }
};

}  // namespace gridq
