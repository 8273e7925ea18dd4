#include "base/files.hpp"

#include <fmt/core.h>
#include <unistd.h>
#include <zlib.h>

#include <array>
#include <cstring>
#include <fstream>
#include <functional>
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

InputError too_large_a_file(const fs::path& path, Bytes limit) {
  return {Origin{path.string()}, fmt::format("it is larger than the limit of {}", to_text(limit))};
}

bool write_in_place(const fs::path& path, std::string_view bytes) {
  std::ofstream file{path, std::ios::binary};
  file << bytes;
  file.close();
  return !file.fail();
}

/// Gives `take` the file's bytes, unpacked, a block at a time.
void read_blocks(const fs::path& path, Bytes limit, Bytes longest_line,
                 const std::function<void(std::string_view)>& take) {
  // zlib passes a plain file through as it is.
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file{
      ::gzopen(path == "-" ? "/dev/stdin" : path.c_str(), "rbe"), ::gzclose};
  if (!file) {
    throw file_error(path, "read");
  }
  std::array<char, 65536> block{};
  std::uint64_t total = 0;
  std::uint64_t line = 0;
  for (int size = 0; (size = ::gzread(file.get(), block.data(), block.size())) > 0;) {
    const std::string_view bytes{block.data(), static_cast<std::size_t>(size)};
    const bool ends_line =
        bytes.find('\n') != std::string_view::npos || bytes.find('\r') != std::string_view::npos;
    total += bytes.size();
    line = ends_line ? 0 : line + bytes.size();
    if (total > limit.value()) {
      throw too_large_a_file(path, limit);
    }
    if (line > longest_line.value()) {
      throw InputError(Origin{path.string()},
                       fmt::format("a line is longer than the limit of {}", to_text(longest_line)));
    }
    take(bytes);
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
}

}  // namespace

std::string read_file(const fs::path& path, Bytes limit, std::optional<Bytes> longest_line) {
  constexpr Bytes harmless{500'000'000};
  std::string bytes;
  // A small gzip file can unpack to gigabytes, so it is measured before any memory is spent on it.
  if (std::error_code no_file;
      limit > harmless && path != "-" && fs::is_regular_file(path, no_file)) {
    if (fs::file_size(path) > limit.value()) {
      throw too_large_a_file(path, limit);
    }
    std::size_t size = 0;
    read_blocks(path, limit, longest_line.value_or(limit),
                [&](std::string_view block) { size += block.size(); });
    bytes.reserve(size);
  }
  read_blocks(path, limit, longest_line.value_or(limit),
              [&](std::string_view block) { bytes += block; });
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
