#include "live/net/keys.hpp"

#include <sodium.h>
#include <zmq.h>

#include <array>

#include "base/errors.hpp"
#include "base/strings.hpp"

namespace gridq::live {
namespace {

constexpr std::size_t key_letters = 40;
using KeyText = std::array<char, key_letters + 1>;

}  // namespace

bool is_key(const std::string& text) {
  std::array<std::uint8_t, 32> bytes{};
  return text.size() == key_letters && text.find('\0') == std::string::npos &&
         ::zmq_z85_decode(bytes.data(), text.c_str()) != nullptr;
}

KeyPair KeyPair::generate() {
  KeyText public_key{};
  KeyText secret_key{};
  if (::zmq_curve_keypair(public_key.data(), secret_key.data()) != 0) {
    throw_errno("this ZeroMQ cannot make CURVE keys");
  }
  return {public_key.data(), secret_key.data()};
}

std::optional<KeyPair> KeyPair::from_secret(const std::string& secret_key) {
  KeyText public_key{};
  if (!is_key(secret_key) || ::zmq_curve_public(public_key.data(), secret_key.c_str()) != 0) {
    return std::nullopt;
  }
  return KeyPair{public_key.data(), secret_key};
}

KeyPair KeyPair::derive(std::string_view purpose) const {
  std::array<std::uint8_t, 32> secret{};
  ::crypto_generichash(secret.data(), secret.size(),
                       reinterpret_cast<const std::uint8_t*>(purpose.data()), purpose.size(),
                       reinterpret_cast<const std::uint8_t*>(secret_key.data()), secret_key.size());
  KeyText text{};
  ::zmq_z85_encode(text.data(), secret.data(), secret.size());
  return *from_secret(text.data());
}

std::size_t KeyFolder::complete(const std::vector<std::string>& names) const {
  make_private_folder(folder_);
  const File turn = lock(folder_);  // Agents may start at the same moment.
  std::size_t made = 0;
  for (const std::string& name : names) {
    if (fs::exists(folder_ / (name + ".public"))) {
      continue;
    }
    if (!fs::exists(folder_ / (name + ".secret"))) {
      save_private(folder_ / (name + ".secret"), KeyPair::generate().secret_key + '\n');
      ++made;
    }
    save_private(folder_ / (name + ".public"), pair(name).public_key + '\n');
  }
  return made;
}

std::string KeyFolder::read_key(const std::string& file) const {
  const Origin origin{folder_ / file};
  const std::optional<std::string> text = read_if_there(folder_ / file);
  if (!text) {
    throw InputError(origin,
                     "cannot read this key; copy it from the host where the keys were made");
  }
  std::string key{trim(as_utf8(*text))};
  if (!is_key(key)) {
    throw InputError(origin,
                     "this is no key; copy it again from the host where the keys were made");
  }
  return key;
}

std::string KeyFolder::public_key(const std::string& name) const {
  return read_key(name + ".public");
}

KeyPair KeyFolder::pair(const std::string& name) const {
  return *KeyPair::from_secret(read_key(name + ".secret"));
}

}  // namespace gridq::live
