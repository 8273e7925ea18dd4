#include "base/table_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "base/strings.hpp"

namespace gridq {
namespace {

using Columns = std::vector<TableReader::Column>;

constexpr std::size_t npos = std::string_view::npos;
constexpr std::size_t most_lines_above_header = 100;
constexpr std::size_t most_columns = 20'000;

/// Text pasted from a page often ends in no-break spaces.
std::string_view trim_cell(std::string_view cell) {
  constexpr std::string_view no_break_space = "\xC2\xA0";
  for (cell = trim(cell); cell.starts_with(no_break_space); cell = trim(cell)) {
    cell.remove_prefix(no_break_space.size());
  }
  for (; cell.ends_with(no_break_space); cell = trim(cell)) {
    cell.remove_suffix(no_break_space.size());
  }
  return cell;
}

std::string_view first_line(std::string_view text) { return text.substr(0, text.find('\n')); }

void skip(std::string_view& text, std::size_t length) {
  text.remove_prefix(std::min(length, text.size()));
}

std::string name_of(std::string_view heading, const Columns& known) {
  std::string folded = fold_heading(heading);
  for (const TableReader::Column& column : known) {
    if (std::ranges::count(column.spellings, folded) > 0) {
      return column.spellings.front();
    }
  }
  return folded;
}

std::vector<std::string> required_names(const Columns& known) {
  std::vector<std::string> names;
  for (const TableReader::Column& column : known) {
    if (column.required) {
      names.push_back(column.spellings.front());
    }
  }
  return names;
}

bool is_header(const std::vector<std::string_view>& cells, const Columns& known) {
  return std::ranges::all_of(required_names(known), [&](const std::string& name) {
    return std::ranges::any_of(cells,
                               [&](std::string_view cell) { return name_of(cell, known) == name; });
  });
}

std::size_t filled(const std::vector<std::string_view>& cells) {
  return cells.size() - static_cast<std::size_t>(std::ranges::count(cells, std::string_view{}));
}

bool is_blank_or_remark(std::string_view line, const std::vector<std::string_view>& cells) {
  return filled(cells) == 0 || line.starts_with('#') || line.starts_with("```");
}

/// What follows the first digits of a number.
struct Mark {
  std::size_t at = npos;
  char sign = 0;
  bool may_group_thousands = false;
};

Mark mark_in(std::string_view number) {
  constexpr std::string_view digits = "0123456789";
  const std::size_t at = number.find_first_not_of(digits);
  if (at == npos || at == 0) {
    return {};
  }
  const std::size_t after =
      std::min(number.find_first_not_of(digits, at + 1), number.size()) - at - 1;
  return after == 0 ? Mark{} : Mark{at, number[at], after == 3 && at <= 3 && number.front() != '0'};
}

bool has_sure_decimal_point(std::string_view rows) {
  for (; !rows.empty(); skip(rows, std::min(rows.find_first_of(";\n"), rows.size()) + 1)) {
    skip(rows, rows.find_first_not_of(" \""));
    if (const Mark mark = mark_in(rows); mark.sign == '.' && !mark.may_group_thousands) {
      return true;
    }
  }
  return false;
}

}  // namespace

std::string fold_heading(std::string_view heading) {
  std::string folded;
  for (const char letter : trim_cell(heading)) {
    const auto lower = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    folded += letter == ' ' || letter == '-' ? '_' : lower;
  }
  return folded;
}

std::string csv_cell(std::string_view text) {
  const bool formula = text.find_first_of("=+-@\t\r") == 0;
  if (!formula && text.find_first_of(",;\"\t\r\n") == npos) {
    return std::string{text};
  }
  std::string cell = formula ? "\"'" : "\"";
  for (const char letter : text) {
    cell.append(letter == '"' ? 2 : 1, letter);
  }
  return cell + '"';
}

TableReader::TableReader(std::string text, std::string source, const Columns& known)
    : text_(as_utf8(std::move(text))), source_(std::move(source)) {
  if (text_.find('\0') != npos) {
    throw InputError(origin(), "this is not text; save it as CSV, in UTF-8");
  }
  if (text_.find('\n') == npos) {
    std::ranges::replace(text_, '\r', '\n');
  }
  find_header(known);
}

void TableReader::find_header(const Columns& known) {
  struct Candidate {
    std::string_view from;
    std::size_t line;
    char separator;
  };
  std::optional<Candidate> header;
  bool sure = false;  // A lone word may be a title, so a wider line below it is preferred.
  const bool takes_any = required_names(known).empty();
  std::string_view text = text_;
  for (std::size_t line = 1; !sure && !text.empty() && line <= most_lines_above_header; ++line) {
    for (const char separator : {',', ';', '\t', '|'}) {
      std::string_view row = first_line(text);
      if (!split_row(row, separator) || !is_header(cells_, known) ||
          (takes_any && is_blank_or_remark(first_line(text), cells_))) {
        continue;
      }
      const bool wide = filled(cells_) > 1;
      if (wide && sure) {
        throw InputError(
            {source_, line},
            "the header mixes separators; use commas, semicolons, tabs or pipes alone");
      }
      if (wide || !header) {
        header = {text, line, separator};
        sure = wide;
      }
    }
    sure = sure || (takes_any && header);
    skip(text, first_line(text).size() + 1);
  }
  if (!header && takes_any) {
    throw InputError(origin(), "it is empty; a table needs a line of headings");
  }
  if (!header) {
    throw InputError(
        origin(),
        fmt::format(
            R"(no header found; it needs "{}" among headings that commas, semicolons, tabs or pipes separate)",
            fmt::join(required_names(known), R"(" and ")")));
  }
  header_line_ = header->line;
  body_ = header->from;
  skip(body_, first_line(body_).size() + 1);
  rewind();
  adopt_header(first_line(header->from), header->separator, known);
  // Spreadsheets save with semicolons in the countries that group thousands with points.
  point_may_group_ = separator_ == ';' && !has_sure_decimal_point(body_);
}

void TableReader::adopt_header(std::string_view line, char separator, const Columns& known) {
  separator_ = separator;
  split_row(line, separator);
  if (cells_.size() > most_columns) {
    throw InputError(origin(),
                     fmt::format("the table has more than the limit of {} columns", most_columns));
  }
  for (const std::string_view heading : cells_) {
    std::string name = name_of(heading, known);
    if (const auto earlier = column(name); earlier && !name.empty()) {
      throw InputError(origin(), fmt::format(R"(the columns "{}" and "{}" mean the same; keep one)",
                                             printable(headings_[*earlier]), printable(heading)));
    }
    headings_.emplace_back(heading);
    names_.push_back(std::move(name));
  }
  cells_.clear();
}

bool TableReader::split_row(std::string_view& text, char separator) {
  cells_.clear();
  std::string_view line = first_line(text);
  while (cells_.size() <= most_columns) {
    if (const std::size_t start = line.find_first_not_of(' ');
        start != npos && line[start] == '"') {
      skip(text, start + 1);
      if (!take_quoted(text, separator)) {
        return false;
      }
      line = first_line(text);
    } else {
      const std::string_view cell = line.substr(0, line.find(separator));
      cells_.push_back(trim_cell(cell));
      skip(text, cell.size());
      skip(line, cell.size());
    }
    if (line.empty()) {
      break;
    }
    skip(text, 1);
    skip(line, 1);
  }
  skip(text, line.size() + 1);
  return true;
}

/// From just after the opening quote, up to the separator or the line's end.
bool TableReader::take_quoted(std::string_view& text, char separator) {
  std::size_t end = text.find('"');
  while (end != npos && text.substr(end).starts_with(R"("")")) {
    end = text.find('"', end + 2);
  }
  if (end == npos) {
    return false;
  }
  std::string_view cell = text.substr(0, end);
  if (cell.find('"') != npos) {
    std::string& single = unescaped_.emplace_back();
    for (std::size_t i = 0; i < cell.size(); i += cell[i] == '"' ? 2U : 1U) {
      single += cell[i];
    }
    cell = single;
  }
  cells_.push_back(trim_cell(cell));
  skip(text, text.find_first_not_of(separator == '\t' ? " \r" : " \r\t", end + 1));
  return text.empty() || text.front() == separator || text.front() == '\n';
}

std::optional<std::size_t> TableReader::column(std::string_view name) const {
  const auto found = std::ranges::find(names_, name);
  return found == names_.end() ? std::nullopt : std::optional<std::size_t>{found - names_.begin()};
}

void TableReader::rewind() {
  rest_ = body_;
  row_line_ = header_line_;
  next_line_ = header_line_ + 1;
  cells_.clear();
}

bool TableReader::next() {
  while (!rest_.empty()) {
    const std::string_view before = rest_;
    row_line_ = next_line_;
    if (!split_row(rest_, separator_)) {
      throw InputError(
          origin(),
          R"(a quoted cell does not end at its closing quote; write a quote inside one as "")");
    }
    for (auto row = before.substr(0, before.size() - rest_.size()); !row.empty(); ++next_line_) {
      skip(row, first_line(row).size() + 1);
    }
    const bool is_remark = before.starts_with('#') || before.starts_with("```");
    if (filled(cells_) == 0 || (filled(cells_) == 1 && is_remark)) {
      continue;
    }
    while (cells_.size() > headings_.size() && cells_.back().empty()) {
      cells_.pop_back();
    }
    if (cells_.size() > headings_.size()) {
      throw InputError(origin(), fmt::format("the row has {} cells but the header has {}; put "
                                             "quotes round a cell that holds the separator",
                                             cells_.size(), headings_.size()));
    }
    return true;
  }
  cells_.clear();
  return false;
}

std::string_view TableReader::cell(std::size_t column) const {
  return column < cells_.size() ? cells_[column] : std::string_view{};
}

std::string TableReader::decimal(std::size_t column) const {
  std::string text{cell(column)};
  const Mark mark = mark_in(text);
  if (mark.may_group_thousands && mark.sign == ',') {
    throw error(
        column,
        fmt::format(R"(the comma in "{}" may mark decimals or thousands; use a point, or nothing)",
                    printable(text)));
  }
  if (mark.may_group_thousands && mark.sign == '.' && point_may_group_) {
    throw error(column, fmt::format(R"(the point in "{}" may mark decimals or thousands; add a 0 )"
                                    "to the decimals, or leave the point out",
                                    printable(text)));
  }
  if (mark.sign == ',') {
    text[mark.at] = '.';
  }
  return text;
}

InputError TableReader::error(std::size_t column, std::string_view problem) const {
  return {origin(), fmt::format("{}: {}", printable(headings_[column]), problem)};
}

}  // namespace gridq
