// Copies a journal as it stood at one commit, also while its broker writes to it.
#pragma once

#include <cstdint>
#include <filesystem>

namespace gridq::live {

/// The copy is one file that appears whole, durably, and for its owner's eyes only. It replaces an
/// earlier backup, but no other file. `copy` is an absolute path. Returns how many jobs it holds.
std::uint64_t back_up_journal(const std::filesystem::path& journal,
                              const std::filesystem::path& copy);

}  // namespace gridq::live
