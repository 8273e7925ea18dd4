// The values of packet.capnp, which explains each field.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "messages/ids.hpp"
#include "messages/quantity.hpp"

namespace gridq {

using Path = std::vector<AgentId>;

struct Notice {
  enum class Kind : std::uint8_t { met, missed, withdrawn };

  Ticket ticket{};
  Kind kind{};
  double spent = 0;
};

struct Control {
  std::string body;
  std::vector<Notice> notices;
  Bandwidth narrowest = unlimited;
};

struct Chunk {
  Ticket ticket{};
  Bytes offset;
  ClassId job_class{};
  Duration time_left;
  Duration service_left;
  std::uint32_t checksum = 0;
  bool last = false;
  ClassKey class_key{};
};

struct Packet {
  Path path;
  std::uint8_t hop = 0;
  std::variant<std::monostate, Control, Chunk> content;
};

/// A chunk's data. The simulator leaves `bytes` empty.
struct Payload {
  Bytes size;
  std::string bytes;
};

struct Frame {
  std::string packet;
  Payload payload;

  Bytes size() const { return Bytes{packet.size()} + payload.size; }
};

}  // namespace gridq
