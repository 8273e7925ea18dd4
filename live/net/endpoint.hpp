// Where a listener is: a TCP address, or a socket file on this machine.
#pragma once

#include <variant>

#include "agents/config/address.hpp"
#include "live/system/file.hpp"

namespace gridq::live {

using Endpoint = std::variant<Address, fs::path>;

std::string to_text(const Endpoint& endpoint);
/// Whether it has a host name, and no numeric address or path.
bool needs_lookup(const Endpoint& endpoint);

/// An endpoint in ZeroMQ's spelling: one for each address of a name, none if it has none.
class Resolved {
 public:
  Resolved() = default;
  /// It waits for the name server, if `needs_lookup`.
  explicit Resolved(const Endpoint& endpoint);
  /// Debian gives a host's own name a loopback address, which is not where others reach it under
  /// that name. Such a name stands for all interfaces.
  static Resolved for_listening(const Endpoint& endpoint);

  const std::vector<std::string>& all() const { return spellings_; }

 private:
  /// A socket's path holds 107 bytes, so a deep folder is named through a descriptor.
  File folder_;
  std::vector<std::string> spellings_;
};

inline bool is_ipv6(const std::string& spelling) { return spelling.starts_with("tcp://["); }

}  // namespace gridq::live
