// Times and sizes as people type them.
#include "client/moments.hpp"

#include <gmock/gmock.h>

#include <ctime>

#include "base/errors.hpp"
#include "base/typed_units.hpp"

namespace gridq::testing {
namespace {

/// It is noon on Saturday 29 March 2031 in central Europe, and the clocks go forward that night.
class Moments : public ::testing::Test {
 protected:
  Moments() { set_zone("CET-1CEST,M3.5.0,M10.5.0/3"); }
  ~Moments() override { set_zone(zone_before_ ? zone_before_->c_str() : nullptr); }

  static Moment read(const char* text, Direction direction = Direction::future) {
    return parse_moment(text, direction, 1'932'548'400);
  }

  static double hours(const char* text, Direction direction = Direction::future) {
    return read(text, direction).span.value() / 3600;
  }

  static std::string refusal(const char* text) {
    try {
      return "accepted as " + read(text).reading;
    } catch (const InputError& error) {
      return error.what();
    }
  }

 private:
  static void set_zone(const char* zone) {
    zone != nullptr ? ::setenv("TZ", zone, 1) : ::unsetenv("TZ");
    ::tzset();
  }

  std::optional<std::string> zone_before_ =
      std::getenv("TZ") != nullptr ? std::optional<std::string>{std::getenv("TZ")} : std::nullopt;
};

TEST_F(Moments, ClockTimesAndDatesAreThoseOfTheLocalZone) {
  const std::vector<std::pair<const char*, double>> cases{{"17:00", 5},
                                                          {"17:30:00", 5.5},
                                                          {"5pm", 5},
                                                          {"today 5:30 PM", 5.5},
                                                          {"tomorrow 9:00", 20},
                                                          {"Tomorrow at noon", 23},
                                                          {"tomorrow", 12},
                                                          {"monday 9:00", 44},
                                                          {"2031-03-31", 35},
                                                          {"2031-03-29 13:00", 1},
                                                          {"2031-03-29T13:00:00", 1},
                                                          {"2031-03-29T13:00:00Z", 2},
                                                          {"2031-03-29T13:00:00.250+00:00", 2},
                                                          {"2031-03-29T13:00-05:00", 7},
                                                          {"1h30m", 1.5},
                                                          {"in 2h", 2},
                                                          {"1d 12h", 36},
                                                          {"0:30:00", 0.5},
                                                          {"00:30:00", 0.5},
                                                          {"1-12:00:00", 36}};
  for (const auto& [text, expected] : cases) {
    EXPECT_DOUBLE_EQ(hours(text), expected) << text;
  }
  EXPECT_EQ(read("tomorrow 9:00").reading, "Sun 2031-03-30 09:00:00 CEST, in 20h");
  EXPECT_EQ(read("1h30m").reading, "Sat 2031-03-29 13:30:00 CET, in 1.5h");
  EXPECT_EQ(read("1.5h").reading, "");
}

TEST_F(Moments, ThePastIsRefusedUnlessItIsWhatIsAskedFor) {
  EXPECT_EQ(refusal("9:00"), R"("9:00" is in the past: Sat 2031-03-29 09:00:00 CET, 3h ago; )"
                             R"(write "tomorrow 9:00" for the next)");
  EXPECT_THAT(refusal("2020-01-01"), ::testing::HasSubstr("in the past"));
  EXPECT_EQ(hours("2h", Direction::past), -2);
  EXPECT_EQ(hours("friday", Direction::past), -36);
  EXPECT_EQ(hours("yesterday 12:00", Direction::past), -24);
}

TEST_F(Moments, WhatIsNoTimeIsRefused) {
  for (const char* text : {"", "soon", "25:00", "17:60", "2031-02-30", "2031-13-01", "31-03-30",
                           "tomorrow 25:00", "17:00 sharp", "1h30", "-5s", "30", "1:75:00"}) {
    EXPECT_THAT(refusal(text), ::testing::Not(::testing::StartsWith("accepted"))) << text;
  }
}

TEST(TypedUnits, AreSlurmsWhereTheyHaveNoOtherMeaning) {
  EXPECT_EQ(parse_typed<Bytes>("4G").value(), 4ULL << 30U);
  EXPECT_EQ(parse_typed<Bytes>("500m").value(), 500ULL << 20U);
  EXPECT_EQ(parse_typed<Bytes>("4GB").value(), 4'000'000'000);
  EXPECT_EQ(parse_typed<Duration>("0:10:00").value(), 600);
  EXPECT_EQ(parse_typed<Duration>("10:30").value(), 630);
  EXPECT_EQ(parse_typed<Duration>("2-12").value(), 216'000);
  EXPECT_EQ(parse_typed<Duration>("1e-3s").value(), 0.001);
  EXPECT_EQ(parse_typed<Duration>("1min 30sec").value(), 90);
  EXPECT_THROW(parse_typed<Bytes>("G"), InputError);
  EXPECT_THROW(parse_typed<Duration>("10"), InputError);
}

}  // namespace
}  // namespace gridq::testing
