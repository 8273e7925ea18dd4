// Lists all that one attempt is sent, and picks the files that its resource may have already.
#pragma once

#include "broker/ports.hpp"
#include "live/files/digests.hpp"
#include "live/files/placeholders.hpp"
#include "live/files/stream_source.hpp"

namespace gridq::live {

/// Whether its tasks are sent any files.
bool takes_files(const Command& command);

/// Inputs, then the checkpoints that there are, then stdin. `held` has a folder for each token.
FileTree list_attempt_inputs(const fs::path& held, const TaskCommands& commands, std::uint32_t task,
                             std::uint8_t stream_version);

struct Cacheable {
  std::vector<CacheableFile> files;
  /// Their positions in the tree, ascending.
  std::vector<std::size_t> entries;

  /// The largest files, as many as a cache of that size holds.
  static Cacheable among(const StreamSource& source, Bytes cache, Digests& digests);
  std::vector<std::size_t> entries_not_in(const Wanted& wanted) const;
};

/// Stands for a path in the order's folder, whichever job names it.
std::uint64_t path_key(const Order& order, const std::string& path);
KeyedFile keyed_file(const Order& order, const std::string& path, Bytes size);

}  // namespace gridq::live
