#include <gmock/gmock.h>

#include <cstdlib>
#include <string_view>

namespace {

/// A skipped test has shown nothing, so CI takes only one excuse: the public data is not there.
class SkipsFail : public ::testing::EmptyTestEventListener {
  void OnTestEnd(const ::testing::TestInfo& test) override {
    const ::testing::TestResult& result = *test.result();
    if (!result.Skipped()) {
      return;
    }
    const std::string reason = result.GetTestPartResult(result.total_part_count() - 1).message();
    if (reason.find("../shared") == std::string::npos) {
      ADD_FAILURE() << "a test may not be skipped in CI: " << reason;
    }
  }
};

}  // namespace

int main(int argc, char** argv) {
  ::testing::InitGoogleMock(&argc, argv);
  if (const char* const ci = std::getenv("CI"); ci != nullptr && std::string_view{ci} == "true") {
    ::testing::UnitTest::GetInstance()->listeners().Append(new SkipsFail);
  }
  return RUN_ALL_TESTS();
}
