// A resource's large files, by content. No task ever sees the cache's own copy of one: it gets
// another, which goes on to the next task if it comes back untouched.
//
// Any thread may call it. All but `expect` wait for the disk.
#pragma once

#include <list>
#include <map>
#include <mutex>

#include "live/files/tree.hpp"

namespace gridq::live {

/// A smaller file is quicker sent again than asked about.
inline constexpr Bytes smallest_cached_file{65'536};

class InputCache {
 public:
  /// Takes up what an earlier agent left in the folder.
  InputCache(fs::path folder, Bytes limit);

  Bytes limit() const { return limit_; }

  /// Holds on to these files until `release`, and returns the positions of those that the caller
  /// must fetch and `admit`. Nothing, and no hold, while some are on their way for another.
  std::optional<std::vector<std::uint32_t>> claim(const std::vector<CacheableFile>& files);
  /// Moves a file that was fetched into the cache.
  void admit(const std::string& digest, const fs::path& file);
  /// Makes a copy of a held file. Throws SpoiledFiles if the cache has lost it.
  void lend(const CacheableFile& file, const fs::path& to);
  /// Moves a copy that is still as it was lent into the cache.
  void take_back(const std::string& digest, const fs::path& copy);
  /// `was_to_fetch` says that the caller has not admitted a file that it should have.
  void release(const std::string& digest, bool was_to_fetch);

  /// A task has made a file of this size, and `keep` follows. Until then no such file is fetched.
  void expect(Bytes size);
  /// Moves it into the cache, if it is unchanged and fits.
  void keep(const TreeEntry& made);

 private:
  struct Copy {
    fs::path path;
    /// Empty for one of an earlier agent, until its content has been checked.
    FileStamp stamp;
  };

  struct Content {
    Bytes size;
    std::optional<Copy> original;
    std::vector<Copy> spares;
    bool is_coming = false;
    std::uint32_t holds = 0;
    /// Its place in `by_use_`.
    std::list<std::string>::iterator use;
  };

  using Lock = std::unique_lock<std::mutex>;

  Content& touch(const std::string& digest, Bytes size);
  Copy move_in(const fs::path& file, const std::string& prefix);
  void set_original(const std::string& digest, Copy copy);
  std::optional<Copy> take_original(const std::string& digest);
  std::optional<Copy> take_spare(const std::string& digest);
  void verify(const std::string& digest);
  Bytes lacking_room(Bytes needed) const;
  void shrink(Bytes needed = {});

  fs::path folder_;
  Bytes limit_;
  /// Held while a file is read through, so that those who need it do not all read it.
  std::mutex verifying_;
  /// For all that follows. It is never held while the disk works.
  std::mutex mutex_;
  std::map<std::string, Content> contents_;
  /// The digests, the one used longest ago first.
  std::list<std::string> by_use_;
  std::multiset<Bytes> expected_;
  Bytes size_;
  Bytes spare_size_;
};

}  // namespace gridq::live
