#include "live/files/stream_sink.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <climits>
#include <cstring>

namespace gridq::live {
namespace {

using Kind = RecordHeader::Kind;

bool is_log(Kind kind) { return kind == Kind::out || kind == Kind::err; }

void move_file(const fs::path& from, const fs::path& to) {
  File{from, O_RDONLY}.sync();
  if (std::rename(from.c_str(), to.c_str()) == 0) {
    return;
  }
  if (errno != EXDEV) {
    throw_errno(to);
  }
  const fs::path beside = to.parent_path() / (std::string{staging_prefix} + to.filename().string());
  try {
    fs::copy_file(from, beside, fs::copy_options::overwrite_existing);
    fs::rename(beside, to);
  } catch (const fs::filesystem_error&) {
    remove_tree(beside);
    throw;
  }
}

}  // namespace

std::size_t StreamSink::head_size() const {
  return sizeof(RecordHeader) + (head_.size() < sizeof(RecordHeader) ? 0 : header_.path_size);
}

void StreamSink::append(std::string_view bytes) {
  const auto take = [&](std::uint64_t most) {
    const std::string_view part = bytes.substr(0, most);
    bytes.remove_prefix(part.size());
    return part;
  };
  while (!bytes.empty()) {
    if (head_.size() < head_size()) {
      head_ += take(head_size() - head_.size());
      if (head_.size() == sizeof(RecordHeader)) {
        std::memcpy(&header_, head_.data(), sizeof(RecordHeader));
      }
      if (head_size() > sizeof(RecordHeader) + PATH_MAX) {
        throw std::runtime_error("the file stream is damaged");
      }
      if (head_.size() < head_size()) {
        continue;
      }
      begin_record();
    }
    const std::string_view data = take(data_left_);
    if (!data.empty()) {
      file_ ? file_.write(data) : write_log_(header_.kind, data);
    }
    data_left_ -= data.size();
    if (data_left_ == 0) {
      head_.clear();
      file_ = {};
    }
  }
}

void StreamSink::begin_record() {
  data_left_ = header_.data_size;
  if (is_log(header_.kind) && write_log_) {
    return;
  }
  const std::optional<fs::path> path = inside_path(head_.substr(sizeof(RecordHeader)));
  const bool is_folder = header_.kind == Kind::folder && data_left_ == 0;
  if (!path || (!is_folder && header_.kind != Kind::file)) {
    throw std::runtime_error(
        "the file stream is damaged, or names a path outside the job's folder");
  }
  paths_.push_back(*path);
  fs::create_directories(is_folder ? root_ / *path : (root_ / *path).parent_path());
  if (is_folder) {
    fs::permissions(root_ / *path,
                    static_cast<fs::perms>(header_.mode & 0777U) | fs::perms::owner_all);
  } else {
    ::unlink((root_ / *path).c_str());  // It may have come before, and be read-only.
    file_ = File{root_ / *path, O_WRONLY | O_CREAT | O_EXCL, (header_.mode & 0777U) | 0400U};
  }
}

void StreamSink::move_to(const fs::path& destination) const {
  for (const fs::path& path : paths_) {
    const fs::path to = destination / path;
    if (fs::exists(to) && fs::is_directory(to) != fs::is_directory(root_ / path)) {
      throw std::runtime_error(to.string() +
                               " exists, and a file cannot replace a folder or a folder a file");
    }
  }
  for (const fs::path& path : paths_) {
    const fs::path from = root_ / path;
    const fs::path to = destination / path;
    fs::create_directories(to.parent_path());
    if (fs::is_directory(from)) {
      fs::create_directory(to, from);
    } else if (fs::exists(from)) {
      move_file(from, to);
    }
  }
}

void StreamSink::discard() const {
  if (!paths_.empty()) {
    remove_tree(root_);
  }
}

}  // namespace gridq::live
