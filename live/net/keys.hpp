// CURVE keys, in Z85 text.
#pragma once

#include "live/system/file.hpp"

namespace gridq::live {

struct KeyPair {
  std::string public_key;
  std::string secret_key;

  static KeyPair generate();
  /// Nothing if it is no key.
  static std::optional<KeyPair> from_secret(const std::string& secret_key);
  /// Another pair for each purpose, which tells nothing of this one.
  KeyPair derive(std::string_view purpose) const;
};

bool is_key(const std::string& text);

/// NAME.public and NAME.secret for each agent. A host needs only its own agents' secrets.
class KeyFolder {
 public:
  explicit KeyFolder(fs::path folder) : folder_(std::move(folder)) {}

  const fs::path& path() const { return folder_; }
  /// Makes a pair for each name that has none. Returns how many it made.
  std::size_t complete(const std::vector<std::string>& names) const;
  std::string public_key(const std::string& name) const;
  KeyPair pair(const std::string& name) const;

 private:
  std::string read_key(const std::string& file) const;

  fs::path folder_;
};

}  // namespace gridq::live
