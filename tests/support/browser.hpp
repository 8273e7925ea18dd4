// Loads a page in headless Chromium.
#pragma once

#include <string>

#include "tests/support/sandbox.hpp"

namespace gridq::testing {

/// For bash in a sandbox. It resolves no name but the loopback's.
std::string chromium_command();

/// The markup of `<body>` once the page's scripts have run for `seconds` of the browser's virtual
/// time, without the scripts and their data. `page` is a file in the sandbox or a loopback URL.
/// Any message on the console fails the test. With GRIDQ_SCREENSHOTS set to a folder, a picture
/// named after the test is left there.
std::string browse(const Sandbox& sandbox, const std::string& page, int seconds = 1);

}  // namespace gridq::testing
