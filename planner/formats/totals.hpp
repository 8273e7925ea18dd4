#pragma once

#include "base/table_reader.hpp"

namespace gridq {

/// Spreadsheets often end in such a row. `column` holds the rows' names.
inline void refuse_row_of_totals(const TableReader& table, std::size_t column) {
  const std::string folded = fold_heading(table.cell(column));
  if (folded == "total" || folded == "totals" || folded == "grand_total") {
    throw table.error(column, "a row of totals would count everything twice; delete or rename it");
  }
}

}  // namespace gridq
