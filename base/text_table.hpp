// Text tables with aligned columns.
#pragma once

#include <string>
#include <vector>

namespace gridq {

class TextTable {
 public:
  /// A heading that starts with ">" aligns its column to the right.
  explicit TextTable(std::vector<std::string> headings);

  /// Cells may hold any bytes: they are escaped for the terminal.
  void add(std::vector<std::string> cells);
  bool empty() const { return rows_.size() == 1; }
  std::string text() const;

 private:
  std::vector<bool> right_aligned_;
  std::vector<std::size_t> widths_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace gridq
