#include "client/arrays.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/strings.hpp"

namespace gridq {
namespace {

constexpr Bytes largest_list{200'000'000};

InputError too_many() {
  return InputError{fmt::format("a job can have {} tasks; split this one", most_tasks)};
}

}  // namespace

std::vector<TaskRange> parse_array(std::string_view text) {
  std::vector<TaskRange> ranges;
  std::uint64_t count = 0;
  for (const std::string_view part : split(text, ',')) {
    const std::vector<std::string_view> stepped = split(part, ':');
    const std::vector<std::string_view> ends = split(stepped.front(), '-');
    const auto first = parse_number<std::uint32_t>(trim(ends.front()));
    const auto last = parse_number<std::uint32_t>(trim(ends.back()));
    const std::uint32_t step =
        stepped.size() == 1 ? 1 : parse_number<std::uint32_t>(trim(stepped[1])).value_or(0);
    if (!first || !last || *first > *last || step == 0 || ends.size() > 2 || stepped.size() > 2) {
      throw InputError(
          fmt::format(R"("{}" is no range; write it like 1-100, or 1,5,10-20:2)", printable(part)));
    }
    count += (*last - *first) / step + 1ULL;
    if (count > most_tasks) {
      throw too_many();
    }
    for (std::uint64_t task = *first; task <= *last; task += step == 1 ? *last + 1ULL : step) {
      const auto number = static_cast<std::uint32_t>(task);
      ranges.push_back({number, step == 1 ? *last : number});
    }
  }
  std::ranges::sort(ranges);
  const auto overlap = std::ranges::adjacent_find(
      ranges, [](TaskRange one, TaskRange next) { return next.first <= one.last; });
  if (overlap != ranges.end()) {
    throw InputError(fmt::format("it has task {} twice", std::next(overlap)->first));
  }
  return ranges;
}

void read_array(std::string_view text, Order& order) {
  const std::size_t sign = text.find('%');
  order.numbering = parse_array(text.substr(0, sign));
  if (sign == std::string_view::npos) {
    return;
  }
  order.terms.max_running = parse_number<std::uint32_t>(trim(text.substr(sign + 1))).value_or(0);
  if (order.terms.max_running == 0) {
    throw InputError(fmt::format(R"("{}" is no limit; write it like 1-100%5 to run five at once)",
                                 printable(text.substr(sign))));
  }
}

void read_lines(const std::filesystem::path& file, Order& order) {
  const std::string text = read_text(file, largest_list);
  Origin origin{file};
  std::uint32_t count = 0;
  for (const std::string_view line : split_lines(text)) {
    ++origin.line;
    if (line.find('\0') != std::string_view::npos) {
      throw InputError(origin,
                       "it holds a zero byte, which no argument can; put one item on each line");
    }
    if (!trim(line).empty()) {
      order.lines.append(line.substr(0, line.find_last_not_of(" \t\r") + 1)).push_back('\0');
      ++count;
    }
  }
  if (count == 0) {
    throw InputError(Origin{file}, "it has no lines, so there is nothing to run");
  }
  if (count > most_tasks) {
    throw too_many();
  }
  order.numbering = {{1, count}};
}

}  // namespace gridq
