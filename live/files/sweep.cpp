#include "live/files/sweep.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "base/strings.hpp"
#include "base/table_reader.hpp"

namespace gridq::live {
namespace {

std::string as_identifier(std::string name) {
  std::ranges::replace_if(
      name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
  return name.empty() || std::isdigit(static_cast<unsigned char>(name.front())) != 0 ? '_' + name
                                                                                     : name;
}

/// A column that happens to be called PATH must not change how programs start.
bool steers_programs(std::string_view variable) {
  constexpr std::array names{"PATH",  "HOME", "PWD",  "TMPDIR", "IFS",
                             "SHELL", "USER", "LANG", "ENV",    "BASH_ENV"};
  return std::ranges::count(names, variable) > 0 || variable.starts_with("LD_") ||
         variable.starts_with("GRIDQ_");
}

}  // namespace

Sweep::Sweep(std::span<const SweepAxis> axes) : axes_(axes) {
  for (const SweepAxis& axis : axes) {
    cells_.push_back(split(axis.values, '\0'));
    cells_.back().pop_back();
  }
}

std::size_t Sweep::rows_of(std::size_t axis) const {
  return axes_[axis].names.empty() ? 0 : cells_[axis].size() / axes_[axis].names.size();
}

std::uint64_t Sweep::size() const {
  std::uint64_t size = axes_.empty() ? 0 : 1;
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    size = std::min(size * rows_of(axis), most_tasks + 1);
  }
  return size;
}

SweepValues Sweep::values_of(std::uint32_t task) const {
  SweepValues values;
  std::size_t rest = task - 1;
  for (std::size_t axis = axes_.size(); axis-- > 0 && rows_of(axis) > 0; rest /= rows_of(axis)) {
    const std::vector<std::string>& names = axes_[axis].names;
    for (std::size_t column = names.size(); column-- > 0;) {
      values.push_back({names[column], cells_[axis][rest % rows_of(axis) * names.size() + column]});
    }
  }
  std::ranges::reverse(values);
  return values;
}

std::string_view name_at(std::string_view text, std::size_t position) {
  if (text[position] != '{' || (position > 0 && text[position - 1] == '$')) {
    return {};
  }
  const std::size_t end = text.find_first_of("{}", position + 1);
  return end == std::string_view::npos || text[end] == '{'
             ? ""
             : text.substr(position + 1, end - position - 1);
}

std::optional<std::string_view> value_named(const SweepValues& values, std::string_view name) {
  if (name.empty() || name == "#" || name.front() == ' ') {
    return std::nullopt;
  }
  const auto found = std::ranges::find(
      values, fold_heading(name), [](const SweepValue& value) { return fold_heading(value.name); });
  return found == values.end() ? std::nullopt : std::optional{found->text};
}

std::vector<std::string_view> names_within(std::string_view text) {
  std::vector<std::string_view> names;
  for (std::size_t i = 0; (i = text.find('{', i)) != std::string_view::npos;
       i += text.substr(i).starts_with("{{") ? 2U : 1U) {
    if (const std::string_view name = name_at(text, i); !name.empty()) {
      names.push_back(name);
    }
  }
  return names;
}

bool names_a_value(std::string_view text, const SweepValues& values) {
  return std::ranges::any_of(names_within(text), [&](std::string_view name) {
    return value_named(values, name).has_value();
  });
}

std::string variable_named(std::string_view name) { return as_identifier(fold_heading(name)); }

std::vector<std::string> variables_for(const SweepValues& values) {
  std::vector<std::string> variables;
  for (const auto& [name, text] : values) {
    const std::string folded = variable_named(name);
    variables.push_back(folded + '=' + std::string{text});
    if (const std::string written = as_identifier(std::string{name});
        written != folded && !steers_programs(written)) {
      variables.push_back(written + '=' + std::string{text});
    }
  }
  return variables;
}

}  // namespace gridq::live
