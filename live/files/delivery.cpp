#include "live/files/delivery.hpp"

#include <fcntl.h>
#include <unistd.h>

namespace gridq::live {
namespace {

void copy_to_other_disk(const fs::path& from, const fs::path& to) {
  const fs::path beside = to.parent_path() / (std::string{staging_prefix} + to.filename().string());
  remove_tree(beside);
  try {
    fs::copy(from, beside, fs::copy_options::copy_symlinks);
    if (!fs::is_symlink(from)) {
      fs::last_write_time(beside, fs::last_write_time(from));
      File{beside, O_RDONLY}.sync();
    }
    fs::rename(beside, to);
  } catch (const std::system_error&) {
    remove_tree(beside);
    throw;
  }
}

struct TreeMove {
  const fs::path& staging;
  const fs::path& destination;
  const NamedPaths& followed;

  fs::file_status present(const fs::path& name) const {
    const fs::path to = destination / name;
    const bool follows = followed.leads_to_one(name) && !fs::is_symlink(staging / name);
    return follows && fs::exists(to) ? fs::status(to) : fs::symlink_status(to);
  }

  /// Before anything moves, so that outputs are not delivered in part.
  void check(const fs::path& folder) const {
    for (const std::string& child : names_in(staging / folder)) {
      const fs::path name = folder / child;
      const fs::file_status there = present(name);
      if (!fs::exists(there) || fs::is_symlink(there)) {
        continue;
      }
      if (fs::is_directory(there) != fs::is_directory(fs::symlink_status(staging / name))) {
        throw std::runtime_error((destination / name).string() +
                                 " exists, and a file cannot replace a folder or a folder a file");
      }
      if (fs::is_directory(there)) {
        check(name);
      }
    }
  }

  void move_contents(const fs::path& folder) const {
    for (const std::string& child : names_in(staging / folder)) {
      const fs::path name = folder / child;
      const fs::path from = staging / name;
      const fs::path to = destination / name;
      if (fs::is_directory(fs::symlink_status(from))) {
        move_folder(name);
      } else if (std::rename(from.c_str(), to.c_str()) != 0) {
        if (errno != EXDEV) {
          throw_errno(to);
        }
        copy_to_other_disk(from, to);
      }
    }
  }

  void move_folder(const fs::path& name) const {
    const fs::path from = staging / name;
    const fs::path to = destination / name;
    if (fs::is_symlink(present(name))) {
      ::unlink(to.c_str());
    }
    // Another task may make it at any moment, and then the two are merged.
    if (::renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) == 0) {
      return;
    }
    const fs::file_time_type modified = fs::last_write_time(from);
    const bool is_new = fs::create_directory(to, from);
    move_contents(name);
    if (std::error_code keeps_no_times; is_new) {
      fs::last_write_time(to, modified, keeps_no_times);
    }
  }
};

/// Makes the renames durable, where the file system lets a folder be synced.
void sync_names(const StreamSink& sink, const fs::path& destination) {
  const bool are_many = sink.items().size() > StreamSink::most_synced_singly;
  std::set<fs::path> folders{""};
  for (std::size_t i = 0; !are_many && i < sink.items().size(); ++i) {
    for (fs::path path = sink.items()[i].path; folders.insert(path.parent_path()).second;) {
      path = path.parent_path();
    }
  }
  for (const fs::path& folder : folders) {
    const File file{::open((destination / folder).c_str(), O_RDONLY | O_CLOEXEC)};
    are_many ? ::syncfs(file.descriptor()) : ::fsync(file.descriptor());
  }
}

}  // namespace

void move_into_place(const StreamSink& sink, const fs::path& destination,
                     const NamedPaths& followed) {
  if (sink.items().empty()) {
    return;
  }
  const TreeMove move{sink.root(), destination, followed};
  fs::create_directories(destination);
  move.check({});
  move.move_contents({});
  sync_names(sink, destination);
}

}  // namespace gridq::live
