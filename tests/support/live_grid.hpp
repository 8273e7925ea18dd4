// A test that drives the real programs from bash, and leaves no agent behind.
#pragma once

#include <gmock/gmock.h>

#include "tests/support/errexit.hpp"
#include "tests/support/sandbox.hpp"

namespace gridq::testing {

class LiveGrid : public ::testing::Test {
 protected:
  ~LiveGrid() override { box.run(R"(for dir in state*; do gridq down --dir "$dir"; done)"); }

  /// Expects the script to succeed, and returns its output. It has the functions of helpers.sh.
  std::string run(const std::string& script) const {
    EXPECT_THAT(unnoticed_failures(script), ::testing::IsEmpty()) << "write ; for &&";
    const Finished finished =
        box.run("source '" + source_file("tests/support/helpers.sh").string() + "'\n" + script);
    EXPECT_EQ(finished.exit_code, 0)
        << finished.out << finished.err << box.run("tail state*/agents/*/{log,crash}").out;
    return finished.out;
  }

  Sandbox box;
};

}  // namespace gridq::testing
