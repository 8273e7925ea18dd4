// Values to Cap'n Proto bytes and back, for the root struct of each schema.
#pragma once

#include <optional>
#include <string>

namespace gridq {

template <class Value>
std::string encode(const Value& value);

/// Nothing if the bytes are malformed.
template <class Value>
std::optional<Value> decode(const std::string& bytes);

}  // namespace gridq
