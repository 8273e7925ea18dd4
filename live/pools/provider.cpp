#include "live/pools/provider.hpp"

#include <fcntl.h>

#include "base/strings.hpp"

namespace gridq::live {

std::string LiveWorker::last_words() const {
  constexpr std::uintmax_t most = 300;
  std::error_code absent;
  const std::uintmax_t size = fs::file_size(file(".log"), absent);
  if (absent) {
    return {};
  }
  const std::string end =
      File{file(".log"), O_RDONLY}.read_at(Bytes{size - std::min(size, most)}, Bytes{most});
  const std::string_view said = trim(end);
  return said.empty() ? "" : ": " + std::string{said.substr(said.rfind('\n') + 1)};
}

}  // namespace gridq::live
