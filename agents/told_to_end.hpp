// The ending of an attempt that gridq itself has stopped. It uses up none of its task's tries.
#pragma once

#include "messages/agent.hpp"

namespace gridq {

/// Its code is that of SIGTERM. Other lost attempts have none.
inline Ending told_to_end() { return {Ending::Kind::lost, 15, "it was told to end"}; }

inline bool was_told_to_end(const Ending& ending) {
  return ending.kind == Ending::Kind::lost && ending.code == told_to_end().code;
}

}  // namespace gridq
