// Writes a run's history as it happens, in the form that `gridq history export` has.
#pragma once

#include <cerrno>
#include <fstream>
#include <system_error>

#include "base/errors.hpp"
#include "history/csv.hpp"

namespace gridq::sim {

class HistoryFile {
 public:
  explicit HistoryFile(const std::string& path) : path_(path), file_(path) {
    file_ << history_header();
    flush();
  }

  void add(const HistoryRecord& record) { file_ << history_row(record); }

  /// Throws if anything could not be written.
  void flush() {
    if (!file_.flush()) {
      throw InputError(Origin{path_}, "cannot write it: " + std::generic_category().message(errno));
    }
  }

 private:
  std::string path_;
  std::ofstream file_;
};

}  // namespace gridq::sim
