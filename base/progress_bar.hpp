// A line on a terminal's standard error that shows how far a long job is. In a pipe it is silent.
#pragma once

#include <string_view>

namespace gridq {

class ProgressBar {
 public:
  ProgressBar();
  ~ProgressBar() { erase(); }
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  void show(double share, std::string_view caption);
  void erase();
  bool is_seen() const { return on_terminal_; }

 private:
  bool on_terminal_;
  bool shown_ = false;
};

}  // namespace gridq
