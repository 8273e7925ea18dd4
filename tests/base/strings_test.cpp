#include "base/strings.hpp"

#include <gtest/gtest.h>

namespace gridq {
namespace {

using namespace std::string_literals;

TEST(Strings, EscapesBytesThatAreNoCharacter) {
  EXPECT_EQ(valid_utf8("caf\xC3\xA9 \xE9\n"), "café \\xe9\n");
  EXPECT_EQ(valid_utf8("\xED\xA0\x80"), "\\xed\\xa0\\x80");
  EXPECT_EQ(valid_utf8("\xE2\x82"), "\\xe2\\x82");
}

TEST(Strings, PrintableTextCannotDriveATerminal) {
  EXPECT_EQ(printable("\x1b[2J\n"), "\\x1b[2J\\x0a");
  EXPECT_EQ(printable("\xC2\x9B"), "\\xc2\\x9b");
}

TEST(Strings, ReadsWhatWindowsSaves) {
  EXPECT_EQ(as_utf8("\xEF\xBB\xBFx"), "x");
  EXPECT_EQ(as_utf8("\xFF\xFEx\0\xE9\0\x3D\xD8\x00\xDE"s), "xé\xF0\x9F\x98\x80");
  EXPECT_EQ(as_utf8("\xFE\xFF\0x\x20\xAC"s), "x€");
}

TEST(Strings, SuggestsTheNearestWordOrListsAll) {
  EXPECT_EQ(suggest("sped", {"cores", "speed"}), R"(did you mean "speed"?)");
  EXPECT_EQ(suggest("colour", {"gpus", "speed"}), "choose from gpus, speed");
}

}  // namespace
}  // namespace gridq
