// An access file: all that a client or an invited resource needs in order to reach a broker.
// It holds a secret key.
#pragma once

#include "live/net/dialer.hpp"

namespace gridq::live {

struct Access {
  std::string name;
  Role role = Role::client;
  KeyPair keys;
  std::string broker;
  std::string broker_key;
  Endpoint endpoint;
  /// For a resource: the grid's config, and KEY=VALUE settings for what the machine offers.
  std::string config;
  std::vector<std::string> settings;

  /// Tells it from a config file.
  static bool is_one(std::string_view text);
  /// Throws an InputError that names `file`.
  static Access parse(const std::string& text, const fs::path& file);
  static Access load(const fs::path& file);
  void save(const fs::path& file) const;

  Dialer::Call call() const { return {name, keys, endpoint, broker_key}; }
};

}  // namespace gridq::live
