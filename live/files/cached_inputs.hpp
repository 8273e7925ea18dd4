// One attempt's dealings with the input cache, in the order of its methods. They run on the
// attempt's disk queue.
#pragma once

#include "live/files/input_cache.hpp"

namespace gridq::live {

class CachedInputs {
 public:
  /// `root` is the attempt's private folder.
  CachedInputs(std::shared_ptr<InputCache> cache, std::vector<CacheableFile> files, fs::path root)
      : cache_(std::move(cache)), files_(std::move(files)), root_(std::move(root)) {}

  /// As `InputCache::claim`.
  std::optional<std::vector<std::uint32_t>> claim();
  /// The wanted files have come into the folder, and move on to the cache.
  void admit();
  /// Puts a copy of each file in the folder. Throws SpoiledFiles if it cannot.
  void place();
  /// Of the copies that the task has not touched, those that do not go back to the broker.
  void hand_back(const FileTree& outputs);
  void release();

 private:
  fs::path path_of(const CacheableFile& file) const;

  std::shared_ptr<InputCache> cache_;
  std::vector<CacheableFile> files_;
  fs::path root_;
  bool holds_ = false;
  /// The positions of those that are still to be admitted.
  std::set<std::uint32_t> to_fetch_;
  /// Of the copies, as they were placed.
  std::vector<FileStamp> placed_;
};

}  // namespace gridq::live
