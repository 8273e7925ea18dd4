// libFuzzer's entry points. scripts/fuzz runs this.
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "base/files.hpp"
#include "tests/fuzz/targets.hpp"

namespace {

gridq::testing::FuzzTarget chosen;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer calls these by name.

/// The last argument is the corpus folder, or one input in it. The folder's name picks the target.
extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  const std::filesystem::path last = (*argv)[*argc - 1];
  const std::filesystem::path corpus = is_directory(last) ? last : last.parent_path();
  const auto targets = gridq::testing::fuzz_targets();
  const auto target =
      std::ranges::find(targets, corpus.filename().string(), &gridq::testing::FuzzTarget::name);
  if (target == targets.end()) {
    for (const auto& known : targets) {
      fmt::print("{}\n", known.name);
    }
    std::exit(0);
  }
  chosen = *target;
  for (int number = 0; const std::string& seed : chosen.seeds()) {
    gridq::write_file(corpus / fmt::format("seed-{}", ++number), seed);
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  chosen.feed({data, size});
  return 0;
}

// NOLINTEND(readability-identifier-naming)
