// An access file: all that a client or an invited resource needs in order to reach a broker.
// It holds a secret key.
#pragma once

#include "live/net/dialer.hpp"

namespace gridq::live {

/// A pool's worker is what the config says, and ends itself at the first of these times.
struct WorkerTerms {
  /// On the broker's machine, since paths in it count from there.
  fs::path config_file;
  Duration lifetime = forever;
  /// Without a link to its broker, and with one on which nothing comes.
  Duration patience = forever;
  Duration silence = forever;
};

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
  std::optional<WorkerTerms> worker;

  /// Tells it from a config file.
  static bool is_one(std::string_view text);
  /// Throws an InputError that names `file`.
  static Access parse(const std::string& text, const fs::path& file);
  static Access load(const fs::path& file);
  void save(const fs::path& file) const;

  Dialer::Call call() const { return {name, keys, endpoint, broker_key}; }
};

}  // namespace gridq::live
