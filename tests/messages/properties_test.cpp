#include "messages/codec.hpp"

#include "messages/client.hpp"
#include "messages/packet.hpp"
#include "tests/support/properties.hpp"

namespace gridq::testing {
namespace {

using Words = std::vector<std::string>;

Order any_order(const Words& words, const std::string& bytes, std::uint32_t number) {
  return {.token = bytes,
          .terms = {.name = bytes,
                    .deadline = Duration{number / 7.0},
                    .requirements = {.needs = {.cpus = number}, .tags = words},
                    .tasks = {{number / 2, number}}},
          .command = {.arguments = words, .folder = bytes},
          .lines = bytes};
}

/// Whatever is read from damaged bytes is a value that can be written and read again. (A kind
/// of message that is unknown is written as the first, so it settles after one round.)
template <class Value>
void refused_or_well_formed(const std::string& bytes) {
  if (const std::optional<Value> read = decode<Value>(bytes)) {
    const std::optional<Value> again = decode<Value>(encode(*read));
    RC_ASSERT(again.has_value());
    RC_ASSERT(encode(decode<Value>(encode(*again)).value()) == encode(*again));
  }
}

TEST(CodecProperties, AnOrderComesBackAsItWent) {
  holds(200, [](const Words& words, const std::string& bytes, std::uint32_t number) {
    const Order sent = any_order(words, bytes, number);
    const Order got = std::get<Order>(decode<Request>(encode(Request{1, sent})).value().question);
    RC_ASSERT(got.command.arguments == words);
    RC_ASSERT((got.token == bytes && got.lines == bytes && got.command.folder == bytes));
    RC_ASSERT((got.terms.requirements == sent.terms.requirements));
    RC_ASSERT((got.terms.tasks == sent.terms.tasks && got.terms.deadline == sent.terms.deadline));
  });
}

TEST(CodecProperties, DamageIsRefusedOrReadAsSomethingWellFormed) {
  holds(600, [](const std::string& text, std::uint32_t number) {
    const std::string batch = encode(Batch{{Dispatch{.program = text}, Advert{.name = text},
                                            Holdings{.attempts = {{Ticket{number}}}}}});
    std::string bytes =
        *rc::gen::element(batch, encode(Request{1, any_order({text}, text, number)}),
                          encode(Packet{{AgentId{number}}, 1, Control{batch}}));
    for (int changes = between(1, 4); changes > 0; --changes) {
      bytes[between<std::size_t>(0, bytes.size() - 1)] = static_cast<char>(between(0, 255));
    }
    refused_or_well_formed<Batch>(bytes);
    refused_or_well_formed<Request>(bytes);
    refused_or_well_formed<Packet>(bytes);
  });
}

}  // namespace
}  // namespace gridq::testing
