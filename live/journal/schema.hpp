// The journal's tables, and the way from an earlier version's to this one's.
#pragma once

#include "live/journal/database.hpp"

namespace gridq::live {

/// A journal appears whole or not at all, so an empty file in its place is damage.
const std::filesystem::path& created_if_absent(const std::filesystem::path& file);

/// Throws a JournalError if a later version wrote it, or a JournalDamage if it is no journal.
std::uint64_t schema_version(const Database& database, const std::filesystem::path& file);

/// Checks the file and brings its tables up to date. One that is refused is left untouched.
void open_journal(Database& database, const std::filesystem::path& file);

/// Makes an empty journal of that version, in place of whatever is there.
void create_journal(const std::filesystem::path& file, std::uint64_t version);

}  // namespace gridq::live
