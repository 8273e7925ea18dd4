#include "base/files.hpp"

#include <fmt/core.h>
#include <unistd.h>
#include <zlib.h>

#include <array>
#include <cstring>
#include <fstream>
#include <memory>

#include "base/errors.hpp"
#include "base/strings.hpp"
#include "base/units.hpp"

namespace gridq {
namespace {

namespace fs = std::filesystem;

InputError file_error(const fs::path& path, std::string_view action) {
  return {Origin{path.string()}, fmt::format("cannot {} it: {}", action, std::strerror(errno))};
}

bool write_in_place(const fs::path& path, std::string_view bytes) {
  std::ofstream file{path, std::ios::binary};
  file << bytes;
  file.close();
  return !file.fail();
}

}  // namespace

std::string read_file(const fs::path& path, Bytes limit) {
  // zlib passes a plain file through as it is.
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file{
      ::gzopen(path == "-" ? "/dev/stdin" : path.c_str(), "rbe"), ::gzclose};
  if (!file) {
    throw file_error(path, "read");
  }
  std::string bytes;
  std::array<char, 65536> block{};
  for (int size = 0; (size = ::gzread(file.get(), block.data(), block.size())) > 0;) {
    bytes.append(block.data(), static_cast<std::size_t>(size));
    if (bytes.size() > limit.value()) {
      throw InputError(Origin{path.string()},
                       fmt::format("it is larger than the limit of {}", to_text(limit)));
    }
  }
  int status = Z_OK;
  ::gzerror(file.get(), &status);
  if (status == Z_ERRNO) {
    throw file_error(path, "read");
  }
  if (status != Z_OK) {
    throw InputError(Origin{path.string()},
                     "the gzip data is damaged or cut short; fetch the file again");
  }
  return bytes;
}

std::string read_text(const fs::path& path, Bytes limit) { return as_utf8(read_file(path, limit)); }

void write_file(const fs::path& path, std::string_view bytes) {
  std::error_code ignored;
  const fs::file_status status = fs::symlink_status(path, ignored);
  if (fs::exists(status) && !fs::is_regular_file(status)) {
    // Renaming over a link, a pipe or a device would replace it.
    if (!write_in_place(path, bytes)) {
      throw file_error(path, "write");
    }
    return;
  }
  const fs::path draft = fmt::format("{}.{}.tmp", path.string(), ::getpid());
  if (!write_in_place(draft, bytes) || std::rename(draft.c_str(), path.c_str()) != 0) {
    const int cause = errno;
    fs::remove(draft, ignored);
    errno = cause;
    throw file_error(path, "write");
  }
}

void refuse_overwriting(const std::string& flag, const std::filesystem::path& output,
                        const std::filesystem::path& input) {
  if (std::error_code absent; std::filesystem::equivalent(output, input, absent)) {
    throw InputError(Origin{flag},
                     fmt::format(R"(it would overwrite the input "{}"; name another file)",
                                 printable(input.string())));
  }
}

void make_folder(const fs::path& path) {
  if (std::error_code error; !fs::create_directories(path, error) && error) {
    throw InputError(Origin{path.string()}, "cannot make the folder: " + error.message());
  }
}

}  // namespace gridq
