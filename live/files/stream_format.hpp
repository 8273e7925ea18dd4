// A file stream carries files, folders, links, stdout and stderr as one run of bytes. Each record
// is a header, a label, and the data. docs/architecture.md has the kinds.
#pragma once

#include <array>
#include <bit>

#include "live/system/file.hpp"

namespace gridq::live {

struct RecordHeader {
  enum class Kind : std::uint16_t { out = 1, err, file, folder, link, time, local };

  Kind kind{};
  /// A file's permission bits.
  std::uint16_t mode = 0;
  std::uint32_t label_size = 0;
  std::uint64_t data_size = 0;

  std::string bytes() const { return {reinterpret_cast<const char*>(this), sizeof(RecordHeader)}; }
};

static_assert(sizeof(RecordHeader) == 16 && std::endian::native == std::endian::little);

/// Seconds since 1970, and nanoseconds.
using FileTime = std::array<std::int64_t, 2>;

}  // namespace gridq::live
