#pragma once

#include "plugins/plugged.hpp"

namespace gridq::plugins {

/// The policies that a shared library declares. It stays loaded. Throws an InputError.
std::vector<Plugged> open_library(const std::filesystem::path& path);

}  // namespace gridq::plugins
