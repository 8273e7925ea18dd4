// The failures of staging that need not fail a task.
#pragma once

#include "live/system/file.hpp"

namespace gridq::live {

/// The work waits and is tried again, as it is for a full disk or a lack of descriptors.
struct Unwritable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The files of this attempt cannot be trusted, but those of another may be.
struct SpoiledFiles : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct DiskFailure {
  enum class Remedy : std::uint8_t { none, wait, new_attempt };

  std::string message;
  Remedy remedy{};

  static DiskFailure of(const std::exception_ptr& error);
};

/// Throws as a full disk would if fewer than `margins` margins are free. Jobs' files leave one, so
/// that a journal on the same disk can still record the cancel that removes them.
void require_room(const fs::path& path, unsigned margins = 1);

}  // namespace gridq::live
