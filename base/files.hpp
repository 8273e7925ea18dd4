// Whole files that users name on the command line.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "messages/quantity.hpp"

namespace gridq {

/// The bytes of a plain or a gzip file, or of standard input for "-". Throws an InputError that
/// names the file if it cannot be read or holds more than `limit`, or a line of more than
/// `longest_line`.
std::string read_file(const std::filesystem::path& path, Bytes limit,
                      std::optional<Bytes> longest_line = {});
/// The same, as UTF-8.
std::string read_text(const std::filesystem::path& path, Bytes limit);

/// Replaces a file in one step, so that a failure leaves the old one whole.
void write_file(const std::filesystem::path& path, std::string_view bytes);

/// Throws an InputError if `output`, which `flag` names, is the file `input`.
void refuse_overwriting(const std::string& flag, const std::filesystem::path& output,
                        const std::filesystem::path& input);

/// With its parents, unless it is there.
void make_folder(const std::filesystem::path& path);

}  // namespace gridq
