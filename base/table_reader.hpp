// Reads tables as people and spreadsheets save them.
#pragma once

#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/errors.hpp"

namespace gridq {

/// A heading as the reader compares it: lower case, with "_" for each space or hyphen.
std::string fold_heading(std::string_view heading);

/// A cell of a CSV file to write. Text that a spreadsheet would run gets an apostrophe before it.
std::string csv_cell(std::string_view text);

/// Takes UTF-8 or marked UTF-16; any line ending; commas, semicolons, tabs or pipes; quoted cells;
/// and headings in any case and order. It skips lines above the header, blank rows, and lines that
/// start with "#" or "```" and hold one cell. What it cannot read for sure is an InputError with
/// its line.
class TableReader {
 public:
  struct Column {
    /// Folded. The first is the column's name, and the others are read as it.
    std::vector<std::string> spellings;
    bool required = false;
  };

  /// The header is the first line with all the required columns. If there are none, it is the first
  /// that is neither blank nor a remark.
  TableReader(std::string text, std::string source, const std::vector<Column>& known);
  TableReader(const TableReader&) = delete;
  TableReader& operator=(const TableReader&) = delete;

  /// As written. One may be empty.
  const std::vector<std::string>& headings() const { return headings_; }
  /// Finds a known column by its name, and any other by its folded heading.
  std::optional<std::size_t> column(std::string_view name) const;

  /// Steps to the next row, if there is one.
  bool next();
  /// Goes back to before the first row.
  void rewind();
  /// Trimmed, and empty past the row's end. It stays valid for as long as the reader lives.
  std::string_view cell(std::size_t column) const;
  /// The cell, with a decimal comma turned into a point. Refuses "1,024", which reads two ways,
  /// and "1.024" among semicolons unless another number shows that points mark decimals.
  std::string decimal(std::size_t column) const;
  /// The number of cells in the row, which may be fewer than the headings.
  std::size_t width() const { return cells_.size(); }

  /// The row's line, or the header's before the first row.
  Origin origin() const { return {source_, row_line_}; }
  /// An error about a cell of this row.
  InputError error(std::size_t column, std::string_view problem) const;

 private:
  void find_header(const std::vector<Column>& known);
  void adopt_header(std::string_view line, char separator, const std::vector<Column>& known);
  /// Takes one row from the front of `text`. False if its quotes do not close properly.
  bool split_row(std::string_view& text, char separator);
  bool take_quoted(std::string_view& text, char separator);

  std::string text_;
  std::string source_;
  std::string_view body_;
  std::string_view rest_;
  char separator_ = ',';
  bool point_may_group_ = false;
  std::size_t header_line_ = 0;
  std::size_t row_line_ = 0;
  std::size_t next_line_ = 1;
  std::vector<std::string> headings_;
  std::vector<std::string> names_;
  std::vector<std::string_view> cells_;
  /// The cells that held doubled quotes, and so are no part of the text.
  std::deque<std::string> unescaped_;
};

}  // namespace gridq
