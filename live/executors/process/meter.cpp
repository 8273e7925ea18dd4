#include "live/executors/process/meter.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "base/strings.hpp"
#include "live/system/file.hpp"
#include "live/system/processes.hpp"

namespace gridq::live {
namespace {

/// The kernel counts CPU time in hundredths of a second.
constexpr Duration shortest_span{0.02};

std::uint64_t number_at(const std::vector<std::string_view>& fields, std::size_t index) {
  return index < fields.size() ? parse_number<std::uint64_t>(trim(fields[index])).value_or(0) : 0;
}

/// With that of its children that have ended.
Duration cpu_time_of(pid_t process) {
  const std::string stat = read_if_there(fmt::format("/proc/{}/stat", process)).value_or("");
  // The fields of proc(5) from the second, the program's name, which may hold anything.
  const auto fields =
      split(std::string_view{stat}.substr(std::min(stat.rfind(')'), stat.size())), ' ');
  const auto field = [&](std::size_t number) { return number_at(fields, number - 2); };
  const std::uint64_t ticks = field(14) + field(15) + field(16) + field(17);
  return Duration{static_cast<double>(ticks) / static_cast<double>(::sysconf(_SC_CLK_TCK))};
}

}  // namespace

Duration Meter::wait_since_last(std::span<const pid_t> processes) {
  std::unordered_map<pid_t, Duration> before = std::exchange(waits_, {});
  Duration waited;
  for (const pid_t process : processes) {
    for (const pid_t thread : threads_of(process)) {
      const std::string text =
          read_if_there(fmt::format("/proc/{}/task/{}/schedstat", process, thread)).value_or("");
      waits_[thread] = Duration{static_cast<double>(number_at(split(text, ' '), 1)) / 1e9};
      waited += std::max(waits_[thread] - before[thread], Duration{});
    }
  }
  return waited;
}

std::optional<Reading> Meter::read(std::span<const pid_t> processes, Duration held_back, Time now) {
  const Duration span = now - read_;
  if (span < shortest_span) {
    return std::nullopt;
  }
  read_ = now;
  Duration cpu;
  for (const pid_t process : processes) {
    cpu += cpu_time_of(process);
  }
  // A total falls when an orphan ends, or when a suspension starts the sharer's count anew.
  const auto growth = [](Duration& total, Duration latest) {
    return std::max(latest - std::exchange(total, latest), Duration{});
  };
  const Duration used = growth(cpu_, cpu);
  const Duration denied = wait_since_last(processes) + growth(held_back_, held_back);
  return Reading{
      .cpu = used / span, .demand = (used + denied) / span, .memory = resident_in(processes)};
}

}  // namespace gridq::live
