#include "messages/codec.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "base/random.hpp"
#include "messages/job.hpp"
#include "messages/packet.hpp"

namespace gridq {
namespace {

using namespace std::string_literals;
using ::testing::FieldsAre;

const std::string any_bytes = "\0\xff\xfe not UTF-8\0"s;
constexpr Ticket ticket{0xFEDCBA9876543210};

template <class Value>
Value round_trip(const Value& value) {
  return decode<Value>(encode(value)).value();
}

template <class Kind>
Kind as_message(const Kind& message) {
  return std::get<Kind>(round_trip(Batch{{message}}).messages.at(0));
}

TEST(Codec, AChunkKeepsEveryField) {
  const Path path{AgentId{1}, agent_id("hub"), AgentId{3}};
  const Packet packet = round_trip(Packet{path, 2,
                                          Chunk{ticket, Bytes{1ULL << 40U}, ClassId{7},
                                                Duration{-2.5}, forever, 9, true, ClassKey{10}}});
  EXPECT_EQ(packet.path, path);
  EXPECT_EQ(packet.hop, 2);
  EXPECT_THAT(std::get<Chunk>(packet.content),
              FieldsAre(ticket, Bytes{1ULL << 40U}, ClassId{7}, Duration{-2.5}, forever, 9, true,
                        ClassKey{10}));
}

TEST(Codec, AControlPacketKeepsEveryField) {
  const Control sent{any_bytes, {{ticket, Notice::Kind::withdrawn}}, Bandwidth{125'000}};
  const Control control = std::get<Control>(round_trip(Packet{.content = sent}).content);
  EXPECT_EQ(control.body, any_bytes);
  EXPECT_THAT(control.notices.at(0), FieldsAre(ticket, Notice::Kind::withdrawn, ::testing::_));
  EXPECT_EQ(control.narrowest, Bandwidth{125'000});
}

TEST(Codec, AnAdvertKeepsEveryField) {
  const Capacity capacity{8,           Bytes{1ULL << 36U}, 2,  {"gpu", ""}, "lab",
                          {any_bytes}, "cgroup",           16, true,        true};
  const Path neighbours{AgentId{4}, AgentId{5}};
  EXPECT_THAT(as_message(Advert{"gr1", Role::resource, 11, 12, neighbours, capacity, "full"}),
              FieldsAre("gr1", Role::resource, 11, 12, neighbours, capacity, "full", forever));
}

TEST(Codec, ADispatchAndItsResultKeepEveryField) {
  const AttemptId attempt{AgentId{1}, 2, {JobId{3}, 4}, 5};
  const Needs needs{6, Bytes{7}, 8};
  const Claim claim{Duration{1}, forever,     Duration{3}, Duration{-4},
                    Duration{5}, Duration{6}, Duration{7}, Duration{8},
                    true,        9,           -10};
  const auto is_claim = FieldsAre(Duration{1}, forever, Duration{3}, Duration{-4}, Duration{5},
                                  Duration{6}, Duration{7}, Duration{8}, true, 9, -10);
  const Dispatch sent = as_message(Dispatch{attempt,
                                            ClassId{9},
                                            needs,
                                            forever,
                                            Duration{0.5},
                                            Bytes{10},
                                            any_bytes,
                                            Duration{11},
                                            ClassKey{12},
                                            claim,
                                            Bytes{13},
                                            true,
                                            links_and_times,
                                            {},
                                            true,
                                            {},
                                            Duration{14}});
  EXPECT_THAT(std::tie(sent.attempt, sent.job_class, sent.needs, sent.time_left, sent.return_time,
                       sent.input_size, sent.program, sent.service, sent.class_key, sent.claim,
                       sent.usual_memory, sent.no_pause, sent.stream_version, sent.restartable,
                       sent.paid_time),
              FieldsAre(attempt, ClassId{9}, needs, forever, Duration{0.5}, Bytes{10}, any_bytes,
                        Duration{11}, ClassKey{12}, is_claim, Bytes{13}, true, links_and_times,
                        true, Duration{14}));
  EXPECT_THAT(as_message(Amend{ticket, claim, true, Duration{2}}),
              FieldsAre(ticket, is_claim, true, Duration{2}));

  const Result result = as_message(
      Result{ticket,
             {Ending::Kind::signalled, -9, any_bytes},
             {Duration{1}, Duration{2}, Bytes{3}, Bytes{7}, Duration{8}, Duration{9}, Duration{10}},
             Bytes{4},
             {{Duration{5}, 6}},
             {0.5, 0.25}});
  EXPECT_EQ(result.ticket, ticket);
  EXPECT_THAT(result.ending, FieldsAre(Ending::Kind::signalled, -9, any_bytes, false));
  EXPECT_THAT(result.usage, FieldsAre(Duration{1}, Duration{2}, Bytes{3}, Bytes{7}, Duration{8},
                                      Duration{9}, Duration{10}));
  EXPECT_THAT(result.load, FieldsAre(0.5, 0.25));
  EXPECT_EQ(result.output_size, Bytes{4});
  EXPECT_EQ(result.classes.at(0).service, Duration{5});
  EXPECT_EQ(result.classes.at(0).others, 6);
}

TEST(Codec, TheSmallMessagesKeepEveryField) {
  EXPECT_EQ(as_message(Started{ticket}).ticket, ticket);
  EXPECT_EQ(as_message(Release{ticket}).ticket, ticket);
  EXPECT_THAT(as_message(Receipt{ticket, Bytes{3}, true, Bytes{2}}),
              FieldsAre(ticket, Bytes{3}, true, Bytes{2}));
  const std::vector<JobClass> classes{{"fast", Duration{1}, forever, 3, 0.25}};
  EXPECT_THAT(as_message(Renew{7, true, classes}), FieldsAre(7, true, classes));
  EXPECT_THAT(as_message(Pause{ticket, true, Ticket{2}}), FieldsAre(ticket, true, Ticket{2}));
  EXPECT_THAT(as_message(Withdraw{ticket, Duration{2}}), FieldsAre(ticket, Duration{2}));
  EXPECT_EQ(as_message(Withdrawn{ticket}).ticket, ticket);
  EXPECT_THAT(as_message(Pending{ticket, "Priority"}), FieldsAre(ticket, "Priority"));
  const Holdings holdings = as_message(Holdings{7, {{ticket, true, false, true}}});
  EXPECT_EQ(holdings.round, 7);
  EXPECT_THAT(holdings.attempts.at(0), FieldsAre(ticket, true, false, true));
}

TEST(Codec, ACommandKeepsAnyBytesAtAnyLength) {
  const std::vector<std::string> arguments{"", any_bytes, std::string(100'000, 'x')};
  const Command command = round_trip(Command{.arguments = arguments, .folder = any_bytes});
  EXPECT_EQ(command.arguments, arguments);
  EXPECT_EQ(command.folder, any_bytes);
  EXPECT_EQ(command.time_limit, forever);
}

TEST(Codec, ATaskRecordKeepsItsHistory) {
  const TaskRecord record = round_trip(
      TaskRecord{JobId{1}, {2, 3}, TaskState::expired, {4, 5, 6, 7}, "gr1", false, true});
  EXPECT_EQ(record.job, JobId{1});
  EXPECT_EQ(record.tasks, (TaskRange{2, 3}));
  EXPECT_EQ(record.state, TaskState::expired);
  EXPECT_THAT(record.tries, FieldsAre(4, 5, 6, 7, 0, Bytes{}, 0, 0));
  EXPECT_EQ(record.resource, "gr1");
  EXPECT_FALSE(record.under_way);
  EXPECT_TRUE(record.late);
}

TEST(Codec, RefusesNotANumberAndUnknownEnumerants) {
  EXPECT_FALSE(decode<Batch>(encode(Batch{{Dispatch{.time_left = Duration{std::nan("")}}}})));
  EXPECT_FALSE(decode<Batch>(encode(Batch{{Advert{.role = static_cast<Role>(200)}}})));
}

std::string sample() {
  return encode(Batch{{Advert{.name = "gr1", .capacity = {.tags = {"a", "b"}}},
                       Holdings{1, {{ticket}}}, Dispatch{.program = "12345678"}}});
}

TEST(Codec, RefusesAMessageCutShortAnywhere) {
  const std::string whole = sample();
  for (std::size_t size = 0; size < whole.size(); ++size) {
    EXPECT_FALSE(decode<Batch>(whole.substr(0, size))) << size;
  }
}

TEST(Codec, RefusesAHugeListOfEmptyElements) {
  // A root with one pointer, to a list that claims 2^29 - 1 elements of no size.
  EXPECT_FALSE(decode<Batch>("\0\0\0\0\0\0\1\0\1\0\0\0\xf8\xff\xff\xff"s));
}

TEST(Codec, DamagedBytesAreRefusedOrReadAsSomethingWellFormed) {
  Random random{1};
  int refused = 0;
  for (int round = 0; round < 2000; ++round) {
    std::string bytes = sample();
    for (int flip = 0; flip < 3; ++flip) {
      bytes[random.below(bytes.size())] = static_cast<char>(random.next());
    }
    if (const std::optional<Batch> batch = decode<Batch>(bytes)) {
      EXPECT_TRUE(decode<Batch>(encode(*batch)));
    } else {
      ++refused;
    }
  }
  EXPECT_GT(refused, 200);
}

}  // namespace
}  // namespace gridq
