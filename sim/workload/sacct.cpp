#include "sim/workload/sacct.hpp"

#include <cmath>

#include "base/strings.hpp"

namespace gridq::sim {

std::optional<std::string_view> job_of_step(std::string_view id) {
  const std::size_t point = id.find('.');
  if (point == std::string_view::npos) {
    return std::nullopt;
  }
  const std::string_view step = id.substr(point + 1);
  const bool is_step = step == "batch" || step == "extern" || step == "interactive" ||
                       step.find_first_not_of("0123456789+") == std::string_view::npos;
  return is_step ? std::optional{id.substr(0, point)} : std::nullopt;
}

std::optional<double> parse_sacct_count(std::string_view text) {
  if (!text.ends_with('K')) {
    return parse_number<double>(text);
  }
  const std::optional<double> count = parse_number<double>(text.substr(0, text.size() - 1));
  return count ? std::optional{std::round(*count * 1024)} : std::nullopt;
}

}  // namespace gridq::sim
