// The files that a config names.
#pragma once

#include <filesystem>
#include <string>

#include "messages/quantity.hpp"

namespace gridq::sim {

/// As UTF-8, from a plain or a gzip file. Throws an InputError that names the file if it cannot be
/// read or holds more than `limit`.
std::string read_text(const std::filesystem::path& path, Bytes limit);

}  // namespace gridq::sim
