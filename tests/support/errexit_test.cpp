#include "tests/support/errexit.hpp"

#include <gmock/gmock.h>

#include <filesystem>

#include "base/files.hpp"
#include "tests/support/sandbox.hpp"

namespace gridq::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

TEST(Errexit, AFailureThatBashWouldIgnoreIsFound) {
  for (const char* const line :
       {"gridq cancel 1 && await gone 7", "(($(size) > 9)) && true", "! gridq wait 1", "a; ! b",
        "for i in 1 2; do a && b; done", "f() { a && b; c; }", "echo \"it's\" && b",
        "if a; then b && c; fi"}) {
    EXPECT_THAT(unnoticed_failures(std::string{"true\n"} + line + "\ntrue"), ElementsAre(line));
  }
}

TEST(Errexit, ConditionsAndQuotedCommandsMayUseAnd) {
  EXPECT_THAT(unnoticed_failures(R"sh(sh -c 'a &&
        b'
      [[ -e a && -e b ]]
      x="$(cd "a b" && pwd)"  # a && b
      ! a || b
      until a && ! b; do c; done
      both() { a && b; })sh"),
              IsEmpty());
}

TEST(Errexit, NoScriptOfTheTestsOrBenchmarksIgnoresAFailure) {
  int scripts = 0;
  for (const char* const folder : {"tests", "bench"}) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator{source_file(folder)}) {
      const auto extension = entry.path().extension();
      if (entry.is_regular_file() && (extension == ".sh" || extension.empty())) {
        ++scripts;
        EXPECT_THAT(unnoticed_failures(read_file(entry.path(), Bytes{1'000'000})), IsEmpty())
            << entry.path();
      }
    }
  }
  EXPECT_GT(scripts, 10);
}

}  // namespace
}  // namespace gridq::testing
