#include "messages/ids.hpp"

#include <initializer_list>

namespace gridq {
namespace {

// 64-bit FNV-1a. The digests are part of the protocol.
constexpr std::uint64_t fnv_basis = 0xCBF29CE484222325;

constexpr std::uint64_t fnv_step(std::uint64_t digest, std::uint64_t byte) {
  return (digest ^ (byte & 0xFFU)) * 0x100000001B3;
}

}  // namespace

AgentId agent_id(std::string_view name) {
  std::uint64_t digest = fnv_basis;
  for (const char letter : name) {
    digest = fnv_step(digest, static_cast<unsigned char>(letter));
  }
  return AgentId{digest};
}

ClassKey class_key(std::string_view name) {
  return ClassKey{static_cast<std::uint32_t>(agent_id(name))};
}

Ticket ticket_of(const AttemptId& attempt) {
  std::uint64_t digest = fnv_basis;
  for (const std::uint64_t word : {static_cast<std::uint64_t>(attempt.broker), attempt.journal,
                                   static_cast<std::uint64_t>(attempt.task.job),
                                   std::uint64_t{attempt.task.task} << 32U | attempt.attempt}) {
    for (unsigned shift = 0; shift < 64; shift += 8) {
      digest = fnv_step(digest, word >> shift);
    }
  }
  return Ticket{digest};
}

}  // namespace gridq
