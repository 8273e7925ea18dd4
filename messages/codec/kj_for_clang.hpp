// Cap'n Proto before 1.0 counts on C++20 to reverse these comparisons. Clang 16 follows a later
// rule (P2468) that forbids it, and then cannot parse <capnp/blob.h>.
#pragma once

#if defined(__clang__) && __clang_major__ >= 16
#include <kj/string.h>

namespace kj {

inline bool operator==(const char* left, const StringPtr& right) {
  return StringPtr{left} == right;
}
inline bool operator!=(const char* left, const StringPtr& right) {
  return StringPtr{left} != right;
}

}  // namespace kj
#endif
