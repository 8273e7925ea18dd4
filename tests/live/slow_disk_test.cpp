// A broker whose disk hangs or fails in a sync.
#include <gmock/gmock.h>

#include "tests/support/live_grid.hpp"

namespace gridq::testing {
namespace {

class SlowDisk : public LiveGrid {
 protected:
  std::string run_after_one_job(const std::string& script) const {
    return run(R"sh(mock=$(dirname "$(command -v gridq)")/../tests/libslow_disk.so
                    DISK_ORDERS=$PWD LD_PRELOAD=$mock grid <<<'[resource.r]'
                    trap 'rm -f hang fail' EXIT; gridq run -- true
                    )sh" +
               script);
  }
};

TEST_F(SlowDisk, QuestionsAreAnsweredWhileASyncHangsButNoJobIsAcknowledgedOrStarted) {
  EXPECT_EQ(run_after_one_job(R"sh(touch hang; gridq submit -- touch ran >id &
                                   await is 2 waiting; await test -e obeyed
                                   field 1 state; agent r state; test ! -s id; test ! -e ran
                                   rm hang; wait $!; cat id; await is 2 completed)sh"),
            "completed\nup\n2\n");
}

TEST_F(SlowDisk, AFailedSyncEndsTheBrokerBeforeItAcknowledges) {
  EXPECT_THAT(run_after_one_job(R"sh(broker=$(agent main pid)
                                     touch fail; gridq submit -- true >id 2>/dev/null &
                                     await gone "$broker"; test ! -s id; kill $! || true
                                     cat state/agents/main/{log,crash})sh"),
              ::testing::HasSubstr("the disk has failed the journal"));
}

}  // namespace
}  // namespace gridq::testing
