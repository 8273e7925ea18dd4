// Copies a file within one machine, so that its data never leaves the kernel.
#pragma once

#include "live/files/tree.hpp"

namespace gridq::live {

/// Equal for processes that can open the same files by the same paths, with no network between.
const std::string& own_file_view();

/// Makes the new file `to`. Throws SpoiledFiles, which calls it `name`, if `from` is not the
/// version with that stamp. After any failure `to` is gone.
void copy_version(const fs::path& from, const FileStamp& stamp, const fs::path& to, mode_t mode,
                  const std::string& name);

}  // namespace gridq::live
