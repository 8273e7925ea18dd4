#include "live/files/stream_source.hpp"

#include <fcntl.h>

#include <algorithm>

#include "live/files/disk_errors.hpp"

namespace gridq::live {
namespace {

/// A smaller file is quicker sent than opened twice.
constexpr Bytes smallest_local_file{16'384};

std::string read_unchanged(const TreeEntry& entry, Bytes offset, Bytes size) {
  // A pipe that has taken its place must not make this wait.
  const File file{::open(entry.source.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC), entry.name};
  if (!file && errno != ENOENT && errno != ENOTDIR) {
    throw_errno(entry.name);
  }
  const auto is_unchanged = [&] {
    struct stat status {};
    return file && ::fstat(file.descriptor(), &status) == 0 && FileStamp::of(status) == entry.stamp;
  };
  if (is_unchanged()) {
    if (std::string bytes = file.read_at(offset, size);
        bytes.size() == size.value() && is_unchanged()) {
      return bytes;
    }
  }
  throw SpoiledFiles(entry.name + " changed while it was being sent");
}

}  // namespace

StreamSource::StreamSource(FileTree tree, std::uint8_t stream_version)
    : tree_(std::move(tree)), version_(stream_version) {
  for (const TreeEntry& entry : tree_) {
    ends_.push_back(size() + Bytes{head_of(entry).size()} + data_size_of(entry));
  }
}

StreamSource StreamSource::without(const std::vector<std::size_t>& entries) const {
  FileTree rest;
  for (std::size_t i = 0; i < tree_.size(); ++i) {
    if (!std::ranges::binary_search(entries, i)) {
      rest.push_back(tree_[i]);
    }
  }
  return {std::move(rest), version_};
}

bool StreamSource::is_local(const TreeEntry& entry) const {
  return version_ >= local_files && entry.kind == RecordHeader::Kind::file &&
         entry.stamp.size >= smallest_local_file && entry.source.starts_with('/');
}

Bytes StreamSource::data_size_of(const TreeEntry& entry) const {
  return entry.kind == RecordHeader::Kind::file && !is_local(entry) ? entry.stamp.size : Bytes{};
}

std::string StreamSource::head_of(const TreeEntry& entry) const {
  std::string head;
  if (version_ >= links_and_times) {
    head = RecordHeader{RecordHeader::Kind::time, 0, sizeof(FileTime)}.bytes();
    head.append(reinterpret_cast<const char*>(entry.stamp.modified.data()), sizeof(FileTime));
  }
  if (is_local(entry)) {
    const std::string place =
        std::string{reinterpret_cast<const char*>(&entry.stamp), sizeof(FileStamp)} + entry.name +
        '\0' + entry.source;
    return head +
           RecordHeader{RecordHeader::Kind::local, entry.mode,
                        static_cast<std::uint32_t>(place.size())}
               .bytes() +
           place;
  }
  const std::string label =
      entry.kind == RecordHeader::Kind::link ? entry.name + '\0' + entry.source : entry.name;
  const RecordHeader header{entry.kind, entry.mode, static_cast<std::uint32_t>(label.size()),
                            data_size_of(entry).value()};
  return head + header.bytes() + label;
}

std::string StreamSource::read(Bytes offset, Bytes size) const {
  std::string bytes;
  const Bytes end = std::min(offset + size, this->size());
  for (auto entry_end = std::ranges::upper_bound(ends_, offset); offset < end; ++entry_end) {
    const TreeEntry& entry = tree_[static_cast<std::size_t>(entry_end - ends_.begin())];
    const Bytes data_start = *entry_end - data_size_of(entry);
    const Bytes stop = std::min(end, *entry_end);
    if (offset < data_start) {
      const std::string head = head_of(entry);
      bytes.append(head, head.size() - (data_start - offset).value(), (stop - offset).value());
      offset = std::min(stop, data_start);
    }
    if (entry.kind == RecordHeader::Kind::file && !is_local(entry) && offset >= data_start) {
      std::string data = read_unchanged(entry, offset - data_start, stop - offset);
      if (bytes.empty()) {
        bytes = std::move(data);
      } else {
        bytes += data;
      }
    }
    offset = stop;
  }
  return bytes;
}

}  // namespace gridq::live
