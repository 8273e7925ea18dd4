#include "base/units.hpp"

#include <gmock/gmock.h>

#include "tests/support/input_errors.hpp"

namespace gridq {
namespace {

using ::testing::HasSubstr;

template <class Q>
std::string refusal(std::string_view text) {
  return testing::refusal_of([&] { parse_quantity<Q>(text); });
}

TEST(Units, ReadsEachDimensionInItsBaseUnit) {
  EXPECT_EQ(parse_quantity<Speed>("250MIPS"), Speed{250e6});
  EXPECT_EQ(parse_quantity<Speed>("250Mf"), Speed{250e6});
  EXPECT_EQ(parse_quantity<Bandwidth>("1Mbps"), Bandwidth{125'000});
  EXPECT_EQ(parse_quantity<Bytes>("50kB"), Bytes{50'000});
  EXPECT_EQ(parse_quantity<Bytes>(" 2 GiB "), Bytes{2'147'483'648});
  EXPECT_EQ(parse_quantity<Duration>("5ms"), Duration{0.005});
  EXPECT_EQ(parse_quantity<Duration>("4h"), Duration{14'400});
  EXPECT_EQ(parse_quantity<Frequency>("0.4/s"), Frequency{0.4});
  EXPECT_EQ(parse_quantity<Work>("1.5e2MI"), Work{150e6});
}

TEST(Units, RefusalsNameTheCauseAndARightSpelling) {
  EXPECT_THAT(refusal<Speed>("250"), HasSubstr(R"(no unit; write it like "250MIPS")"));
  EXPECT_THAT(refusal<Speed>("-1MIPS"), HasSubstr("is negative"));
  EXPECT_THAT(refusal<Bytes>("5Mb"), HasSubstr("unknown unit"));
  EXPECT_THAT(refusal<Duration>("soon"), HasSubstr("does not start with a number"));
  EXPECT_THAT(refusal<Duration>("nans"), HasSubstr("does not start with a number"));
  EXPECT_THAT(refusal<Bytes>("1e30GB"), HasSubstr("too large"));
}

TEST(Units, PrintsInTheUnitThatSuitsTheSize) {
  EXPECT_EQ(to_text(Duration{0.0123}), "12.3ms");
  EXPECT_EQ(to_text(Duration{90}), "1.5min");
  EXPECT_EQ(to_text(Bytes{999'900}), "1MB");
  EXPECT_EQ(to_text(Bandwidth{1'250'000}), "10Mbps");
}

}  // namespace
}  // namespace gridq
