#include "web/gantt.hpp"

#include <algorithm>

#include "base/errors.hpp"

namespace gridq::web {
namespace {

constexpr std::size_t most_columns = 320;

}  // namespace

std::size_t group_size(std::size_t count, std::size_t most) {
  return std::max<std::size_t>((count + most - 1) / most, 1);
}

std::vector<std::string> group_names(const std::vector<std::string>& names, std::size_t size) {
  std::vector<std::string> groups;
  for (std::size_t first = 0; first < names.size(); first += size) {
    const std::size_t last = std::min(first + size, names.size()) - 1;
    groups.push_back(first == last ? names[first] : names[first] + " … " + names[last]);
  }
  return groups;
}

Gantt::Gantt(const std::vector<std::string>& rows, std::vector<std::string> kinds)
    : merged_(group_size(rows.size(), most_rows)),
      rows_(group_names(rows, merged_)),
      kinds_(std::move(kinds)),
      busy_(rows_.size() * kinds_.size(), most_columns) {}

void Gantt::add(Bar bar) {
  bar.row /= merged_;
  GRIDQ_CHECK(bar.row < rows_.size() && bar.kind < kinds_.size() && bar.start <= bar.end);
  busy_.add_span(bar.row * kinds_.size() + bar.kind, bar.start, bar.end);
  if (++added_ <= most_bars) {
    bars_.push_back(std::move(bar));
  } else {
    bars_.clear();
  }
}

}  // namespace gridq::web
