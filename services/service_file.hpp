// The TOML file of `gridq service apply`.
#pragma once

#include <filesystem>

#include "messages/service.hpp"

namespace gridq::services {

inline constexpr Bytes largest_service_file{500'000};

/// Reads the text of `file`, and the model if it names one. Throws an InputError with the line and
/// the key of the first problem. `machine` is the one whose folders it names.
ApplyServices parse_service_file(std::string text, const std::filesystem::path& file,
                                 const std::string& machine);

/// The text of a model's file, once it is seen to be one.
std::string read_model(const std::filesystem::path& file);

}  // namespace gridq::services
