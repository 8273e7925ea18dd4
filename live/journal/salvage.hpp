// Makes a sound journal from what can still be read of a damaged one.
#pragma once

#include <filesystem>
#include <vector>

#include "messages/job.hpp"

namespace gridq::live {

struct Salvaged {
  std::uint64_t kept = 0;
  /// A job is kept whole or not at all. An open one that comes after a lost one is lost too.
  std::vector<JobId> lost;
  /// Tables other than the jobs' from which rows are missing.
  std::vector<std::string> short_tables;
  /// Where the damaged file now lies, unchanged.
  std::filesystem::path original;
};

/// No broker may be using the file.
Salvaged salvage_journal(const std::filesystem::path& file);

}  // namespace gridq::live
