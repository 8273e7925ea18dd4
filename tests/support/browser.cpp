#include "tests/support/browser.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdlib>

#include "base/strings.hpp"

namespace gridq::testing {
namespace {

std::string screenshot_flag() {
  const char* const folder = std::getenv("GRIDQ_SCREENSHOTS");
  return folder == nullptr
             ? ""
             : fmt::format("--screenshot='{}/{}.png'", folder,
                           ::testing::UnitTest::GetInstance()->current_test_info()->name());
}

}  // namespace

/// Chromium does not start as root with its sandbox on.
std::string chromium_command() {
  return fmt::format(
      "chromium --headless {} --disable-gpu --disable-quic --no-first-run --disable-sync "
      "--disable-background-networking --disable-component-update --hide-scrollbars "
      "--host-resolver-rules='MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost' "
      "--user-data-dir=\"$(mktemp -d -p .runs)\"",
      ::geteuid() == 0 ? "--no-sandbox" : "");
}

std::string browse(const Sandbox& sandbox, const std::string& page, int seconds) {
  const std::string url =
      page.starts_with("http://") ? page : "file://" + (sandbox.path() / page).string();
  const Finished browser =
      sandbox.run(fmt::format("{} --window-size=1240,2800 --enable-logging=stderr "
                              "--virtual-time-budget={} {} --dump-dom '{}'",
                              chromium_command(), 1000 * seconds, screenshot_flag(), url));
  EXPECT_EQ(browser.exit_code, 0) << browser.err;
  for (const std::string_view line : split_lines(browser.err)) {
    if (line.find(":CONSOLE") != std::string_view::npos) {
      ADD_FAILURE() << "the page wrote to the console: " << line;
    }
  }
  const std::size_t body = browser.out.find("<body>");
  const std::size_t scripts = browser.out.find("<script id=\"blocks\"");
  if (body == std::string::npos || scripts == std::string::npos) {
    ADD_FAILURE() << "this is no page of gridq's: " << browser.out.substr(0, 500);
    return {};
  }
  return browser.out.substr(body, scripts - body);
}

}  // namespace gridq::testing
