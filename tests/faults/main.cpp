// storms FIRST [LAST]: weathers the storms of those seeds.
#include <fmt/core.h>
#include <unistd.h>

#include <csignal>

#include "base/strings.hpp"
#include "tests/faults/pool_storm.hpp"

namespace {

/// Made before each storm, since a signal handler can do no more than write it.
std::string how_to_replay;

void on_fatal_signal(int /*signal*/) {
  [[maybe_unused]] const auto written =
      ::write(STDERR_FILENO, how_to_replay.data(), how_to_replay.size());
  ::_exit(1);
}

}  // namespace

int main(int argc, char** argv) {
  using gridq::parse_number;
  constexpr unsigned seconds_before_it_counts_as_hung = 120;
  const auto first = parse_number<std::uint64_t>(argc > 1 ? argv[1] : "");
  const auto last = argc > 2 ? parse_number<std::uint64_t>(argv[2]) : first;
  if (!first || !last || *last < *first) {
    fmt::print(stderr, "usage: storms FIRST_SEED [LAST_SEED]\n");
    return 2;
  }
  for (const int signal : {SIGABRT, SIGSEGV, SIGALRM}) {
    std::signal(signal, on_fatal_signal);
  }
  gridq::testing::StormCounts counts;
  std::uint64_t failed = 0;
  for (std::uint64_t seed = *first; seed <= *last; ++seed) {
    how_to_replay = fmt::format("Seed {0} fails. Replay it with: scripts/faults {0}\n", seed);
    ::alarm(seconds_before_it_counts_as_hung);
    std::optional<std::string> broken = gridq::testing::weather_storm(seed, counts);
    broken = broken ? broken : gridq::testing::weather_pool_storm(seed, counts);
    if (broken) {
      fmt::print(stderr, "{}\n{}", *broken, how_to_replay);
      ++failed;
    }
  }
  fmt::print(
      "{} seeds, {} failed: {} tasks, {} crashes, {} partitions, {} disk failures, {} restores, "
      "{} spoiled frames, {} pauses, {} tasks taken back, {} reservations, {} holds, "
      "{} edits, {} reloads, {} workers\n",
      *last - *first + 1, failed, counts.tasks, counts.crashes, counts.partitions,
      counts.disk_failures, counts.restores, counts.spoiled_frames, counts.pauses,
      counts.taken_back, counts.reservations, counts.holds, counts.edits, counts.reloads,
      counts.workers);
  return failed == 0 ? 0 : 1;
}
