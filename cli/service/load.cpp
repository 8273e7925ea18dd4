// Uses the cores and the memory that an episode of training asks of one replica.

#include <atomic>
#include <chrono>
#include <cmath>
#include <ctime>
#include <thread>

#include "base/errors.hpp"
#include "base/strings.hpp"
#include "cli/service/verbs.hpp"
#include "live/system/machine.hpp"
#include "services/rules.hpp"
#include "services/training/load.hpp"

namespace gridq::cli::service {
namespace {

using Seconds = std::chrono::duration<double>;

struct LoadOptions {
  std::uint64_t seed = 1;
  std::uint32_t episode = 1;
  double cpu = 0.5;
  std::optional<Bytes> memory;
  std::optional<Duration> interval;
  std::uint64_t since = 0;
  std::uint32_t readings = 60;
};

double thread_cpu_time() {
  timespec time{};
  ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
}

/// Thread n, from 0, wants what is left of the demand beyond n cores. Work that it is denied is
/// dropped, as a server drops requests.
void burn(const std::stop_token& stop, const std::atomic<double>& cores, double thread) {
  constexpr Seconds slice{0.02};
  while (!stop.stop_requested()) {
    const auto end = std::chrono::steady_clock::now() + slice;
    const double goal = thread_cpu_time() + std::clamp(cores - thread, 0.0, 1.0) * slice.count();
    while (thread_cpu_time() < goal && std::chrono::steady_clock::now() < end) {
    }
    std::this_thread::sleep_until(end);
  }
}

/// In blocks large enough that the allocator gives each back to the system.
void hold(std::vector<std::vector<char>>& blocks, double bytes) {
  constexpr std::size_t block = 1'000'000;
  blocks.resize(static_cast<std::size_t>(bytes) / block, std::vector<char>(block, 1));
}

ExitCode generate(const LoadOptions& options) {
  const Duration interval = options.interval.value_or(Duration{1});
  services::check_interval(interval);
  const char* const number = std::getenv("GRIDQ_REPLICA");
  services::Load load = services::training_load(
      options.seed, options.episode,
      parse_number<std::uint32_t>(number != nullptr ? number : "").value_or(1),
      {options.cpu, options.memory.value_or(Bytes{}).real()});
  const double start =
      options.since > 0 ? static_cast<double>(options.since) / 1000 : live::wall_clock();
  std::atomic<double> cores = 0;
  std::vector<std::jthread> threads;
  std::vector<std::vector<char>> memory;
  for (std::uint32_t reading = 1; reading <= options.readings; ++reading) {
    const services::Use demand = load.next();
    const Seconds left{start + reading * interval.value() - live::wall_clock()};
    if (left.count() <= 0) {
      continue;  // A replica that was moved goes on where its predecessor is.
    }
    cores = demand.cpu;
    while (static_cast<double>(threads.size()) < demand.cpu) {
      threads.emplace_back(burn, std::cref(cores), static_cast<double>(threads.size()));
    }
    hold(memory, demand.memory);
    std::this_thread::sleep_for(left);
  }
  return ExitCode::success;
}

}  // namespace

Action declare_load(Flags& flags) {
  auto options = std::make_shared<LoadOptions>();
  constexpr std::uint64_t any = std::numeric_limits<std::uint64_t>::max();
  flags.integer<std::uint64_t>("--seed", options->seed, 0, any, "Of the training (1)");
  flags.integer("--episode", options->episode, 1U, 1'000'000U, "Which of its loads (1)");
  flags.option("--cpu", "CORES", "The replica's share of the cluster's cores (0.5)",
               [options](const std::string& text) {
                 options->cpu = parse_number<double>(text).value_or(-1);
                 if (!(options->cpu >= 0) || options->cpu > 1024) {
                   throw InputError("give a number from 0 to 1024");
                 }
               });
  flags.quantity("--memory", "SIZE", options->memory, "The same for memory (none)");
  flags.quantity("--interval", "TIME", options->interval, "How long each level lasts (1s)");
  flags.integer<std::uint64_t>("--since", options->since, 0, any,
                               "When the episode began, in milliseconds since 1970 (now)");
  flags.integer("--readings", options->readings, 1U, 10'000'000U, "How many levels it has (60)");
  return [options] { return generate(*options); };
}

}  // namespace gridq::cli::service
