#include "base/progress_bar.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

namespace gridq {

ProgressBar::ProgressBar() : on_terminal_(::isatty(STDERR_FILENO) != 0) {}

void ProgressBar::show(double share, std::string_view caption) {
  constexpr int width = 24;
  if (on_terminal_) {
    const int percent = std::clamp(static_cast<int>(share * 100), 0, 100);
    const std::string done(static_cast<std::size_t>(percent * width / 100), '#');
    fmt::print(stderr, "\r[{:.<{}}] {:3}% {}\x1b[K", done, width, percent, caption);
    shown_ = true;
  }
}

void ProgressBar::erase() {
  if (shown_) {
    std::fputs("\r\x1b[K", stderr);
    shown_ = false;
  }
}

}  // namespace gridq
