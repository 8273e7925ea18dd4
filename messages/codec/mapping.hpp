// Each struct has one `map` function that pairs its members with the schema's fields. A Writer or
// a Reader walks the same function, so encoding and decoding cannot disagree.
#pragma once

#include <capnp/message.h>
#include <capnp/schema.h>
#include <kj/debug.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <string>
#include <variant>
#include <vector>

#include "messages/codec.hpp"

// Cap'n Proto names each accessor after its field, which only the preprocessor can spell.
#define GRIDQ_FIELD(Name, member)                                           \
  io.field(                                                                 \
      member, [](auto wire) { return wire.get##Name(); },                   \
      [](auto wire, auto... length) { return wire.init##Name(length...); }, \
      [](auto wire, auto scalar) { wire.set##Name(scalar); })

#define GRIDQ_CASE(Name, variant)                         \
  io.template alternative<gridq::Name>(                   \
      variant, [](auto wire) { return wire.is##Name(); }, \
      [](auto wire) { return wire.get##Name(); }, [](auto wire) { return wire.init##Name(); })

#define GRIDQ_ROOT(Name)                                 \
  template <>                                            \
  std::string encode(const Name& value) {                \
    return codec::write_root<wire::Name>(value);         \
  }                                                      \
  template <>                                            \
  std::optional<Name> decode(const std::string& bytes) { \
    return codec::read_root<wire::Name, Name>(bytes);    \
  }

namespace gridq::codec {

template <class Given, class Value>
concept Is = std::is_same_v<std::remove_const_t<Given>, Value>;

template <class Value>
concept Amount = requires(Value amount) {
  amount.real();
};

template <class Value>
concept Scalar = std::is_arithmetic_v<Value> || std::is_enum_v<Value> || Amount<Value>;

template <class Value>
concept Sequence = Is<Value, std::vector<typename Value::value_type>>;

template <class Wire, class Value>
Wire to_wire(Value value) {
  if constexpr (Amount<Value>) {
    return static_cast<Wire>(value.value());
  } else {
    return static_cast<Wire>(value);
  }
}

template <class Value, class Wire>
Value from_wire(Wire wire) {
  if constexpr (std::is_floating_point_v<Wire>) {
    KJ_REQUIRE(!std::isnan(wire));
  } else if constexpr (std::is_enum_v<Wire>) {
    KJ_REQUIRE(static_cast<unsigned>(wire) < capnp::Schema::from<Wire>().getEnumerants().size());
  }
  return static_cast<Value>(wire);
}

template <class Builder>
struct Writer {
  Builder wire;

  template <class Value>
  void field(const Value& value, auto get, auto init, auto set) {
    if constexpr (Scalar<Value>) {
      set(wire, to_wire<decltype(get(wire))>(value));
    } else if constexpr (Is<Value, std::string> || Sequence<Value>) {
      if (!value.empty()) {
        fill(init(wire, static_cast<unsigned>(value.size())), value);
      }
    } else {
      nest(init(wire), value);
    }
  }

  template <class Alternative>
  void alternative(const auto& variant, auto /*is*/, auto /*get*/, auto init) {
    if (const auto* value = std::get_if<Alternative>(&variant)) {
      nest(init(wire), *value);
    }
  }

  template <class Inner>
  static void nest(Inner inner, const auto& value) {
    map(Writer<Inner>{inner}, value);
  }

  static void fill(auto blob, const std::string& bytes) {
    std::ranges::copy(bytes, reinterpret_cast<char*>(blob.begin()));
  }

  template <class Item>
  static void fill(auto list, const std::vector<Item>& items) {
    for (unsigned i = 0; i < items.size(); ++i) {
      if constexpr (Scalar<Item>) {
        list.set(i, to_wire<decltype(list[i])>(items[i]));
      } else if constexpr (Is<Item, std::string>) {
        fill(list.init(i, static_cast<unsigned>(items[i].size())), items[i]);
      } else {
        nest(list[i], items[i]);
      }
    }
  }
};

template <class Source>
struct Reader {
  Source wire;

  void field(auto& value, auto get, auto /*init*/, auto /*set*/) { read(get(wire), value); }

  template <class Alternative>
  void alternative(auto& variant, auto is, auto get, auto /*init*/) {
    if (is(wire)) {
      read(get(wire), variant.template emplace<Alternative>());
    }
  }

  template <class Inner, class Value>
  static void read(Inner inner, Value& value) {
    if constexpr (Scalar<Value>) {
      value = from_wire<Value>(inner);
    } else if constexpr (Is<Value, std::string>) {
      value.assign(reinterpret_cast<const char*>(inner.begin()), inner.size());
    } else if constexpr (Sequence<Value>) {
      value.resize(inner.size());
      for (unsigned i = 0; i < inner.size(); ++i) {
        read(inner[i], value[i]);
      }
    } else {
      map(Reader<Inner>{inner}, value);
    }
  }
};

template <class Wire>
std::string write_root(const auto& value) {
  // The builder wants zeroed memory, and zeroes what it used when it is destroyed.
  static thread_local std::array<capnp::word, 512> scratch{};
  const auto flatten = [](kj::ArrayPtr<const capnp::word> segment) {
    return std::string{segment.asChars().begin(), segment.asChars().size()};
  };
  std::size_t words = 0;
  {
    capnp::MallocMessageBuilder message{kj::arrayPtr(scratch.data(), scratch.size())};
    map(Writer<typename Wire::Builder>{message.initRoot<Wire>()}, value);
    if (const auto segments = message.getSegmentsForOutput(); segments.size() == 1) {
      return flatten(segments[0]);
    }
    words = message.sizeInWords();
  }
  capnp::MallocMessageBuilder whole{static_cast<unsigned>(words)};
  map(Writer<typename Wire::Builder>{whole.initRoot<Wire>()}, value);
  return flatten(whole.getSegmentsForOutput()[0]);
}

template <class Wire, class Value>
std::optional<Value> read_root(const std::string& bytes) {
  if (bytes.empty() || bytes.size() % sizeof(capnp::word) != 0) {
    return std::nullopt;
  }
  // A string's buffer is aligned for words; that is why this takes no view into a larger one.
  const kj::ArrayPtr<const capnp::word> segment{reinterpret_cast<const capnp::word*>(bytes.data()),
                                                bytes.size() / sizeof(capnp::word)};
  // Every field is read once, so a message that makes us read more points at itself.
  const capnp::ReaderOptions options{.traversalLimitInWords = 2 * segment.size() + 8};
  try {
    capnp::SegmentArrayMessageReader message{{&segment, 1}, options};
    std::optional<Value> value{std::in_place};
    map(Reader<typename Wire::Reader>{message.getRoot<Wire>()}, *value);
    return value;
  } catch (const kj::Exception&) {
    return std::nullopt;
  }
}

}  // namespace gridq::codec
