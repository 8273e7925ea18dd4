#include "live/files/stream_sink.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <climits>
#include <cstring>

#include "live/files/disk_errors.hpp"
#include "live/files/local_copy.hpp"

namespace gridq::live {
namespace {

using Kind = RecordHeader::Kind;

bool is_log(Kind kind) { return kind == Kind::out || kind == Kind::err; }

std::runtime_error damaged_stream() {
  return std::runtime_error{"the file stream is damaged, or names a path outside the job's folder"};
}

/// Some file systems keep no times, which is no reason to lose a file.
void set_time(const fs::path& root, const StreamSink::Item& item) {
  if (item.modified) {
    const std::array<timespec, 2> times{
        {{0, UTIME_OMIT}, {(*item.modified)[0], (*item.modified)[1]}}};
    ::utimensat(AT_FDCWD, (root / item.path).c_str(), times.data(), AT_SYMLINK_NOFOLLOW);
  }
}

}  // namespace

std::size_t StreamSink::head_size() const {
  return sizeof(RecordHeader) + (head_.size() < sizeof(RecordHeader) ? 0 : header_.label_size);
}

/// Returns whether it is whole.
bool StreamSink::read_head(std::string_view& bytes) {
  while (head_.size() < head_size() && !bytes.empty()) {
    const std::string_view part = bytes.substr(0, head_size() - head_.size());
    head_ += part;
    bytes.remove_prefix(part.size());
    if (head_.size() == sizeof(RecordHeader)) {
      std::memcpy(&header_, head_.data(), sizeof(RecordHeader));
    }
    if (head_size() > sizeof(RecordHeader) + sizeof(FileStamp) + 2UL * PATH_MAX) {
      throw damaged_stream();
    }
  }
  return head_.size() == head_size();
}

void StreamSink::consume(std::string_view& bytes) {
  while (read_head(bytes)) {
    if (!written_) {
      begin_record();
      written_ = Bytes{};
    }
    if (const std::string_view data = bytes.substr(0, header_.data_size - written_->value());
        !data.empty()) {
      write_data(data);
      *written_ += Bytes{data.size()};
      bytes.remove_prefix(data.size());
    }
    if (written_->value() < header_.data_size) {
      return;
    }
    end_record();
  }
}

void StreamSink::begin_record() {
  const std::string_view label = std::string_view{head_}.substr(sizeof(RecordHeader));
  const Kind kind = header_.kind;
  const bool is_bare = header_.data_size == 0;
  if (kind == Kind::time && is_bare && label.size() == sizeof(FileTime)) {
    std::memcpy(next_time_.emplace().data(), label.data(), label.size());
  } else if (kind == Kind::file || ((kind == Kind::folder || kind == Kind::link) && is_bare)) {
    begin_item(label);
  } else if (kind == Kind::local && is_bare && accepts_local_) {
    copy_local(label);
  } else if (!is_log(kind) || !logs_.write || !items_.empty()) {
    throw damaged_stream();
  }
}

/// Returns the path within the root.
fs::path StreamSink::clear_place(const std::string& name, bool is_folder) {
  const std::optional<fs::path> path = inside_path(name);
  if (!path) {
    throw damaged_stream();
  }
  if (items_.empty()) {
    remove_tree(root_);  // An agent that was killed may have begun on it.
    fs::create_directories(root_);
    last_folder_.clear();
  }
  make_folders(is_folder ? *path : path->parent_path());
  if (!is_folder) {
    ::unlink((root_ / *path).c_str());  // It may have come before, and be read-only.
  }
  return *path;
}

void StreamSink::begin_item(std::string_view label) {
  const Kind kind = header_.kind;
  const std::string name{kind == Kind::link ? label.substr(0, label.find('\0')) : label};
  if (kind == Kind::link && name.size() == label.size()) {
    throw damaged_stream();
  }
  const fs::path path = clear_place(name, kind == Kind::folder);
  const fs::path place = root_ / path;
  if (kind == Kind::folder) {
    fs::permissions(place, static_cast<fs::perms>(header_.mode & 0777U) | fs::perms::owner_all);
  } else if (kind == Kind::link) {
    fs::create_symlink(label.substr(name.size() + 1), place);
  } else {
    file_ = File{place, O_WRONLY | O_CREAT | O_EXCL, (header_.mode & 0777U) | 0400U};
  }
  items_.push_back({kind, path, std::exchange(next_time_, {})});
}

void StreamSink::copy_local(std::string_view label) {
  const std::size_t name_end = label.find('\0', sizeof(FileStamp));
  if (name_end == std::string_view::npos) {
    throw damaged_stream();
  }
  FileStamp stamp;
  std::memcpy(static_cast<void*>(&stamp), label.data(), sizeof(FileStamp));
  const std::string name{label.substr(sizeof(FileStamp), name_end - sizeof(FileStamp))};
  const fs::path path = clear_place(name, false);
  copy_version(label.substr(name_end + 1), stamp, root_ / path, (header_.mode & 0777U) | 0400U,
               name);
  items_.push_back({Kind::file, path, std::exchange(next_time_, {})});
  set_time(root_, items_.back());
}

void StreamSink::make_folders(const fs::path& folder) {
  if (folder == last_folder_) {
    return;
  }
  fs::path place = root_;
  for (const fs::path& part : folder) {
    place /= part;
    if (fs::is_symlink(place)) {
      throw damaged_stream();
    }
    fs::create_directory(place);
  }
  last_folder_ = folder;
}

void StreamSink::write_data(std::string_view data) {
  constexpr Bytes between_looks{200'000};
  constexpr Bytes disk_block{4096};
  if (!file_) {
    logs_.write(header_.kind, data);
    return;
  }
  since_room_was_seen_ += std::max(Bytes{data.size()}, disk_block);
  if (since_room_was_seen_ > between_looks) {
    require_room(root_);
    since_room_was_seen_ = {};
  }
  file_.write_at(*written_, data);
}

void StreamSink::end_record() {
  file_ = {};
  if (header_.kind == Kind::file || header_.kind == Kind::link) {
    set_time(root_, items_.back());
  } else if (is_log(header_.kind)) {
    logs_.on_record(Bytes{head_.size() + header_.data_size});
  }
  head_.clear();
  written_.reset();
}

void StreamSink::finish() const {
  if (!head_.empty()) {
    throw damaged_stream();
  }
  for (const Item& item : items_) {
    if (item.kind == Kind::folder) {
      set_time(root_, item);  // Only now, since each file that came has changed it.
    }
  }
}

void StreamSink::sync() const {
  const auto sync_with = [](const File& file, void (File::*method)() const) {
    try {
      (file.*method)();
    } catch (const std::system_error& error) {
      throw SpoiledFiles(error.what());  // A second sync would succeed, without the data.
    }
  };
  if (items_.size() > most_synced_singly) {
    sync_with(File{root_, O_RDONLY}, &File::sync_file_system);
    return;
  }
  for (const Item& item : items_) {
    if (item.kind != Kind::link) {
      sync_with(File{root_ / item.path, O_RDONLY | O_NOFOLLOW}, &File::sync);
    }
  }
}

}  // namespace gridq::live
