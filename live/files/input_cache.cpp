#include "live/files/input_cache.hpp"

#include <algorithm>
#include <utility>

#include "live/files/digests.hpp"
#include "live/files/disk_errors.hpp"
#include "live/files/local_copy.hpp"
#include "live/system/machine.hpp"

namespace gridq::live {
namespace {

/// The cache gives way until this much of its disk is free, or this share of a small one.
constexpr Bytes free_beside_cache{1'000'000'000};
constexpr std::uint64_t free_fraction = 10;

}  // namespace

InputCache::InputCache(fs::path folder, Bytes limit) : folder_(std::move(folder)), limit_(limit) {
  make_private_folder(folder_);
  std::multimap<FileTime, std::string> by_age;
  for (const std::string& name : names_in(folder_)) {
    by_age.emplace(FileStamp::at(folder_ / name).changed, name);
  }
  for (const auto& [changed, name] : by_age) {
    const std::string digest = name.substr(0, name.find('.'));
    if (is_digest(digest) && !contents_.contains(digest) && fs::is_regular_file(folder_ / name)) {
      Content& content = touch(digest, Bytes{fs::file_size(folder_ / name)});
      content.original = Copy{folder_ / name};
      size_ += content.size;
    } else {
      remove_tree(folder_ / name);
    }
  }
  shrink();
}

/// Under the lock.
InputCache::Content& InputCache::touch(const std::string& digest, Bytes size) {
  const auto [entry, is_new] = contents_.try_emplace(digest, Content{size});
  Content& content = entry->second;
  if (is_new) {
    content.use = by_use_.insert(by_use_.end(), digest);
  }
  by_use_.splice(by_use_.end(), by_use_, content.use);
  if (!content.original && content.spares.empty()) {
    content.size = size;
  }
  return content;
}

/// No name is used twice, so a file can be removed after the lock has been let go.
InputCache::Copy InputCache::move_in(const fs::path& file, const std::string& prefix) {
  const fs::path path = folder_ / (prefix + '.' + random_token());
  fs::rename(file, path);
  fs::permissions(path, fs::perms::owner_read);
  return {path, FileStamp::at(path)};
}

void InputCache::set_original(const std::string& digest, Copy copy) {
  Lock lock{mutex_};
  Content& content = touch(digest, copy.stamp.size);
  content.is_coming = false;
  if (content.original) {
    lock.unlock();
    remove_tree(copy.path);
    return;
  }
  content.original = std::move(copy);
  size_ += content.size;
}

std::optional<InputCache::Copy> InputCache::take_original(const std::string& digest) {
  const Lock lock{mutex_};
  const auto found = contents_.find(digest);
  if (found == contents_.end() || !found->second.original) {
    return std::nullopt;
  }
  size_ -= found->second.size;
  return std::exchange(found->second.original, std::nullopt);
}

std::optional<InputCache::Copy> InputCache::take_spare(const std::string& digest) {
  const Lock lock{mutex_};
  Content& content = contents_.at(digest);
  if (content.spares.empty()) {
    return std::nullopt;
  }
  Copy spare = std::move(content.spares.back());
  content.spares.pop_back();
  spare_size_ -= content.size;
  return spare;
}

/// Drops the original unless it is known to be untouched, or still has its digest.
void InputCache::verify(const std::string& digest) {
  const auto suspect = [&]() -> std::optional<Copy> {
    Lock lock{mutex_};
    const auto found = contents_.find(digest);
    const std::optional<Copy> original =
        found == contents_.end() ? std::nullopt : found->second.original;
    lock.unlock();
    return original && FileStamp::at(original->path) != original->stamp ? original : std::nullopt;
  };
  if (!suspect()) {
    return;
  }
  const Lock alone{verifying_};
  const std::optional<Copy> original = suspect();
  if (!original) {
    return;
  }
  const FileStamp stamp = FileStamp::at(original->path);
  try {
    if (digest_of(original->path) == digest) {
      const Lock lock{mutex_};
      if (const auto found = contents_.find(digest);
          found != contents_.end() && found->second.original &&
          found->second.original->path == original->path) {
        found->second.original->stamp = stamp;
      }
      return;
    }
  } catch (const std::system_error&) {
    // One that cannot be read is as good as changed.
  }
  if (const std::optional<Copy> spoiled = take_original(digest)) {
    remove_tree(spoiled->path);
  }
}

std::optional<std::vector<std::uint32_t>> InputCache::claim(
    const std::vector<CacheableFile>& files) {
  for (const CacheableFile& file : files) {
    verify(file.digest);
  }
  Lock lock{mutex_};
  const auto is_on_its_way = [&](const CacheableFile& file) {
    const auto found = contents_.find(file.digest);
    const bool is_known = found != contents_.end();
    return !(is_known && found->second.original) &&
           ((is_known && found->second.is_coming) || expected_.contains(file.size));
  };
  // All or none, so that two tasks never wait for each other.
  if (std::ranges::any_of(files, is_on_its_way)) {
    return std::nullopt;
  }
  std::vector<std::uint32_t> wanted;
  Bytes needed;
  for (std::uint32_t i = 0; i < files.size(); ++i) {
    Content& content = touch(files[i].digest, files[i].size);
    ++content.holds;
    if (!content.original && !std::exchange(content.is_coming, true)) {
      wanted.push_back(i);
      needed += files[i].size;
    }
  }
  lock.unlock();
  shrink(needed);
  return wanted;
}

void InputCache::admit(const std::string& digest, const fs::path& file) {
  make_private_folder(folder_);  // Anyone may clear the cache by removing it.
  set_original(digest, move_in(file, digest));
  shrink();
}

void InputCache::lend(const CacheableFile& file, const fs::path& to) {
  while (const std::optional<Copy> spare = take_spare(file.digest)) {
    if (FileStamp::at(spare->path) == spare->stamp) {
      fs::rename(spare->path, to);
      return;
    }
    remove_tree(spare->path);
  }
  shrink(file.size);
  verify(file.digest);
  Lock lock{mutex_};
  const std::optional<Copy> original = contents_.at(file.digest).original;
  lock.unlock();
  if (!original) {
    throw SpoiledFiles(file.name + " has gone from the cache");
  }
  try {
    if (fs::space(folder_).available < file.size.value()) {
      throw std::system_error(ENOSPC, std::generic_category(), "cannot write " + file.name);
    }
    copy_version(original->path, original->stamp, to, 0600, file.name);
  } catch (const std::system_error&) {
    // On a disk with room for one copy, the task is more important than the cache.
    const std::optional<Copy> last = take_original(file.digest);
    if (!last || FileStamp::at(last->path) != last->stamp) {
      throw;
    }
    fs::rename(last->path, to);
  }
}

void InputCache::take_back(const std::string& digest, const fs::path& copy) {
  Copy spare = move_in(copy, "spare");
  Lock lock{mutex_};
  Content& content = contents_.at(digest);
  content.spares.push_back(std::move(spare));
  spare_size_ += content.size;
  lock.unlock();
  shrink();
}

void InputCache::release(const std::string& digest, bool was_to_fetch) {
  Lock lock{mutex_};
  Content& content = contents_.at(digest);
  content.is_coming = content.is_coming && !was_to_fetch;
  if (--content.holds == 0 && !content.original && content.spares.empty()) {
    by_use_.erase(content.use);
    contents_.erase(digest);
  }
  lock.unlock();
  shrink();
}

void InputCache::expect(Bytes size) {
  const Lock lock{mutex_};
  expected_.insert(size);
}

void InputCache::keep(const TreeEntry& made) {
  try {
    // Through another name, a file could still be changed, and may be the user's own.
    if (made.stamp.size <= limit_ && !fs::is_symlink(made.source) &&
        FileStamp::at(made.source) == made.stamp && fs::hard_link_count(made.source) == 1) {
      const std::string digest = digest_of(made.source);
      set_original(digest, move_in(made.source, digest));
    }
  } catch (const std::system_error&) {
    // It will be sent if it is needed.
  }
  Lock lock{mutex_};
  expected_.erase(expected_.find(made.stamp.size));
  lock.unlock();
  shrink();
}

/// How much must go so that the disk can take `needed` more.
Bytes InputCache::lacking_room(Bytes needed) const {
  std::error_code unknown;
  const fs::space_info disk = fs::space(folder_, unknown);
  const Bytes wanted = needed + std::min(free_beside_cache, Bytes{disk.capacity / free_fraction});
  return unknown ? Bytes{} : wanted - std::min(wanted, Bytes{disk.available});
}

/// Spares go first, and then the originals that no task holds.
void InputCache::shrink(Bytes needed) {
  const Bytes lacking = lacking_room(needed);
  std::vector<fs::path> doomed;
  Lock lock{mutex_};
  const Bytes all = size_ + spare_size_;
  const Bytes most = std::min(limit_, all - std::min(all, lacking));
  const auto is_too_large = [&] { return size_ + spare_size_ > most; };
  for (auto digest = by_use_.begin();
       digest != by_use_.end() && spare_size_ > Bytes{} && is_too_large(); ++digest) {
    for (Content& content = contents_.at(*digest); !content.spares.empty() && is_too_large();
         content.spares.pop_back()) {
      doomed.push_back(content.spares.back().path);
      spare_size_ -= content.size;
    }
  }
  for (auto digest = by_use_.begin(); digest != by_use_.end() && is_too_large();) {
    const Content& content = contents_.at(*digest);
    if (content.holds > 0) {
      ++digest;
      continue;
    }
    if (content.original) {
      doomed.push_back(content.original->path);
      size_ -= content.size;
    }
    contents_.erase(*digest);
    digest = by_use_.erase(digest);
  }
  lock.unlock();
  std::ranges::for_each(doomed, remove_tree);
}

}  // namespace gridq::live
