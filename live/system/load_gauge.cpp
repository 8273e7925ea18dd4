#include "live/system/load_gauge.hpp"

#include <algorithm>

#include "base/strings.hpp"

namespace gridq::live {
namespace {

constexpr Duration between_readings{1};

/// Those on the line that starts with `label`.
std::vector<double> numbers_after(std::string_view label, std::string_view text) {
  std::vector<double> numbers;
  const std::vector<std::string_view> lines = split_lines(text);
  const auto line =
      std::ranges::find_if(lines, [&](std::string_view one) { return one.starts_with(label); });
  for (const std::string_view word : split(line == lines.end() ? "" : *line, ' ')) {
    if (const std::optional<double> number = parse_number<double>(word)) {
      numbers.push_back(*number);
    }
  }
  return numbers;
}

}  // namespace

LoadGauge::LoadGauge(fs::path root) : root_(std::move(root)), ticks_(ticks()) {}

LoadGauge::Ticks LoadGauge::ticks() const {
  std::vector<double> spent =
      numbers_after("cpu ", read_if_there(root_ / "proc/stat").value_or(""));
  spent.resize(8);  // The guests' time that follows is part of the users' already.
  Ticks ticks{.idle = spent[3] + spent[4]};
  for (const double part : spent) {
    ticks.all += part;
  }
  return ticks;
}

double LoadGauge::memory_in_use() const {
  const std::string text = read_if_there(root_ / "proc/meminfo").value_or("");
  const std::vector<double> total = numbers_after("MemTotal:", text);
  const std::vector<double> available = numbers_after("MemAvailable:", text);
  return total.empty() || available.empty() || total[0] <= 0 ? 0 : 1 - available[0] / total[0];
}

MachineLoad LoadGauge::read(Time now) {
  if (read_at_ && now - *read_at_ < between_readings) {
    return load_;
  }
  read_at_ = now;
  const Ticks before = std::exchange(ticks_, ticks());
  if (ticks_.all > before.all) {
    load_.cpu = std::clamp(1 - (ticks_.idle - before.idle) / (ticks_.all - before.all), 0.0, 1.0);
  }
  load_.memory = memory_in_use();
  return load_;
}

}  // namespace gridq::live
