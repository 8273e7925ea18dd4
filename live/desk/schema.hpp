#pragma once

#include "live/desk/database.hpp"

namespace gridq::live {

/// Brings a new or older journal to the present schema. One that is newer is refused untouched.
void migrate(Database& database, const std::filesystem::path& file);

}  // namespace gridq::live
