#include "base/text_table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/errors.hpp"
#include "base/strings.hpp"

namespace gridq {
namespace {

std::size_t characters_in(const std::string& text) {
  const auto starts_character = [](unsigned char byte) { return (byte & 0xC0U) != 0x80; };
  return static_cast<std::size_t>(std::ranges::count_if(text, starts_character));
}

}  // namespace

TextTable::TextTable(std::vector<std::string> headings) : widths_(headings.size()) {
  for (std::string& heading : headings) {
    right_aligned_.push_back(heading.starts_with('>'));
    heading.erase(0, right_aligned_.back() ? 1 : 0);
  }
  add(std::move(headings));
}

void TextTable::add(std::vector<std::string> cells) {
  GRIDQ_CHECK(cells.size() == widths_.size());
  for (std::size_t column = 0; column < cells.size(); ++column) {
    cells[column] = printable(cells[column]);
    widths_[column] = std::max(widths_[column], characters_in(cells[column]));
  }
  rows_.push_back(std::move(cells));
}

std::string TextTable::text() const {
  std::string text;
  for (const auto& row : rows_) {
    std::string line;
    for (std::size_t column = 0; column < row.size(); ++column) {
      line += right_aligned_[column] ? fmt::format("{:>{}}  ", row[column], widths_[column])
                                     : fmt::format("{:<{}}  ", row[column], widths_[column]);
    }
    line.erase(line.find_last_not_of(' ') + 1);
    text += line + '\n';
  }
  return text;
}

}  // namespace gridq
