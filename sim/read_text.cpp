#include "sim/read_text.hpp"

#include <fmt/core.h>
#include <zlib.h>

#include <cstring>
#include <memory>

#include "agents/errors.hpp"
#include "agents/text/strings.hpp"
#include "agents/units.hpp"

namespace gridq::sim {

/// zlib passes a plain file through as it is.
std::string read_text(const std::filesystem::path& path, Bytes limit) {
  const Origin origin{path.string()};
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file{::gzopen(path.c_str(), "rb"), ::gzclose};
  if (!file) {
    throw InputError(origin, fmt::format("cannot read it: {}", std::strerror(errno)));
  }
  std::string text;
  std::vector<char> block(1U << 16U);
  for (int size = 0; (size = ::gzread(file.get(), block.data(), 1U << 16U)) > 0;) {
    text.append(block.data(), static_cast<std::size_t>(size));
    if (text.size() > limit.value()) {
      throw InputError(origin, "it holds more than the limit of " + to_text(limit));
    }
  }
  int status = Z_OK;
  ::gzerror(file.get(), &status);
  if (status != Z_OK) {
    throw InputError(origin, status == Z_ERRNO
                                 ? fmt::format("cannot read it: {}", std::strerror(errno))
                                 : "the gzip data is damaged or cut short; fetch the file again");
  }
  return as_utf8(std::move(text));
}

}  // namespace gridq::sim
