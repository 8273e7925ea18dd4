// Runs `gridq sim` in a sandbox, and reads what it prints.
#pragma once

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "tests/support/sandbox.hpp"

namespace gridq::testing {

using Json = nlohmann::json;

struct Simulation : ::testing::Test, Sandbox {
  Finished sim(const std::string& arguments) const {
    return run("timeout 60 gridq sim --parallel 1 " + arguments);
  }

  Json findings(const std::string& arguments) const {
    const Finished finished = sim("--json " + arguments);
    EXPECT_EQ(finished.exit_code, 0) << arguments << '\n' << finished.err;
    return Json::parse(finished.out);
  }

  Json runs(const std::string& arguments) const { return findings(arguments).at("runs"); }
};

/// The number at a JSON pointer like "/classes/fast/jobs".
inline double number(const Json& json, const std::string& pointer) {
  return json.at(Json::json_pointer{pointer});
}

}  // namespace gridq::testing
