#include "live/files/cached_inputs.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include <utility>

#include "live/files/digests.hpp"
#include "live/files/disk_errors.hpp"

namespace gridq::live {
namespace {

/// Does something to a file, and leaves its folder the time that the stream gave that.
void keeping_folder_time(const fs::path& file, const std::function<void()>& change) {
  const fs::file_time_type modified = fs::last_write_time(file.parent_path());
  change();
  std::error_code keeps_no_times;
  fs::last_write_time(file.parent_path(), modified, keeps_no_times);
}

/// On tmpfs, a write through a memory mapping may leave the file's times as they were.
bool stamps_show_every_write(const fs::path& folder) {
  struct statfs disk {};
  return ::statfs(folder.c_str(), &disk) == 0 && disk.f_type != TMPFS_MAGIC &&
         disk.f_type != RAMFS_MAGIC;
}

}  // namespace

fs::path CachedInputs::path_of(const CacheableFile& file) const {
  fs::path path = root_ / inside_path(file.name).value_or("..");
  if (!is_within(path, root_) ||
      !is_within(fs::weakly_canonical(path.parent_path()), fs::weakly_canonical(root_))) {
    throw std::runtime_error(file.name + " is outside the job's folder");
  }
  return path;
}

std::optional<std::vector<std::uint32_t>> CachedInputs::claim() {
  for (const CacheableFile& file : files_) {
    if (!is_digest(file.digest)) {
      throw std::runtime_error("the list of inputs is malformed");
    }
  }
  std::optional<std::vector<std::uint32_t>> wanted = cache_->claim(files_);
  if (wanted) {
    holds_ = true;
    to_fetch_.insert(wanted->begin(), wanted->end());
  }
  return wanted;
}

void CachedInputs::admit() {
  for (auto next = to_fetch_.begin(); next != to_fetch_.end(); next = to_fetch_.erase(next)) {
    const CacheableFile& file = files_[*next];
    const fs::path path = path_of(file);
    if (!fs::is_regular_file(fs::symlink_status(path)) ||
        fs::file_size(path) != file.size.value()) {
      throw std::runtime_error(file.name + " has not come");
    }
    keeping_folder_time(path, [&] { cache_->admit(file.digest, path); });
  }
}

void CachedInputs::place() {
  try {
    for (const CacheableFile& file : files_) {
      const fs::path path = path_of(file);
      fs::create_directories(path.parent_path());
      keeping_folder_time(path, [&] { cache_->lend(file, path); });
      fs::permissions(path, static_cast<fs::perms>(file.mode & 0777U) | fs::perms::owner_read);
      const std::array<timespec, 2> times{
          {{0, UTIME_OMIT}, {file.modified_seconds, file.modified_nanoseconds}}};
      ::utimensat(AT_FDCWD, path.c_str(), times.data(), 0);
      placed_.push_back(FileStamp::at(path));
    }
  } catch (const std::system_error& error) {
    throw SpoiledFiles(error.what());  // To wait for room here would keep the task's cores.
  }
  if (placed_.empty() || placed_.back().changed[1] == 0 || !stamps_show_every_write(root_)) {
    placed_.clear();
  } else {
    await_next_stamp(placed_.back());
  }
}

void CachedInputs::hand_back(const FileTree& outputs) {
  std::set<std::uint64_t> sent;  // By inode, since an output may be a link to an input.
  for (const TreeEntry& output : outputs) {
    sent.insert(output.stamp.inode);
  }
  for (std::size_t i = 0; i < placed_.size(); ++i) {
    try {
      const fs::path path = path_of(files_[i]);
      if (!sent.contains(placed_[i].inode) && !fs::is_symlink(path) &&
          FileStamp::at(path) == placed_[i]) {
        keeping_folder_time(path, [&] { cache_->take_back(files_[i].digest, path); });
      }
    } catch (const std::runtime_error&) {
      // The next task gets a new copy.
    }
  }
  placed_.clear();
}

void CachedInputs::release() {
  for (std::uint32_t i = 0; holds_ && i < files_.size(); ++i) {
    cache_->release(files_[i].digest, to_fetch_.contains(i));
  }
  holds_ = false;
}

}  // namespace gridq::live
