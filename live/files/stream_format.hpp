// A file stream carries files, folders, stdout and stderr as one run of bytes. Each record is a
// header, a relative path, and the data.
#pragma once

#include <bit>

#include "live/system/file.hpp"

namespace gridq::live {

struct RecordHeader {
  enum class Kind : std::uint16_t { out = 1, err, file, folder };

  Kind kind{};
  /// A file's permission bits.
  std::uint16_t mode = 0;
  std::uint32_t path_size = 0;
  std::uint64_t data_size = 0;

  std::string bytes() const { return {reinterpret_cast<const char*>(this), sizeof(RecordHeader)}; }
};

static_assert(sizeof(RecordHeader) == 16 && std::endian::native == std::endian::little);

/// Starts the names of folders in which outputs gather until they are whole. They are never sent.
inline constexpr std::string_view staging_prefix = ".gridq-";

/// Without `.` parts or a final slash. Nothing if it is absolute or leads out of its folder.
inline std::optional<fs::path> inside_path(const std::string& text) {
  fs::path path = fs::path{text}.lexically_normal();
  path = path.has_filename() ? path : path.parent_path();
  const bool leaves = text.empty() || text.find('\0') != std::string::npos || path.empty() ||
                      path.is_absolute() || *path.begin() == "..";
  return leaves ? std::nullopt : std::optional{path};
}

}  // namespace gridq::live
