// The values of link.capnp, which explains each field.
#pragma once

#include <string>

#include "messages/quantity.hpp"

namespace gridq {

inline constexpr std::uint32_t protocol_version = 1;

struct Envelope {
  enum class Kind : std::uint8_t { hello, refusal, packet, credit, request, reply, reset };

  Kind kind{};
  std::string body;
  std::uint32_t version = 0;
  Bytes received;
};

}  // namespace gridq
