#pragma once

#include <toml++/toml.h>

#include <string>

#include "base/errors.hpp"

namespace gridq {

/// Throws an InputError if a key on the line has more parts than the parser can follow.
void check_key_depth(std::string_view line, const Origin& origin);

/// Takes the text in any encoding that `as_utf8` does. Throws an InputError that quotes the line.
toml::table parse_toml(std::string bytes, const std::string& file);

}  // namespace gridq
