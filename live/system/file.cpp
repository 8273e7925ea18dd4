#include "live/system/file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <system_error>

namespace gridq::live {

void throw_errno(const std::string& action) {
  throw std::system_error(errno, std::generic_category(), action);
}

File::File(const fs::path& path, int flags, mode_t mode)
    : descriptor_(::open(path.c_str(), flags | O_CLOEXEC, mode)), name_(path) {
  if (descriptor_ < 0) {
    throw_errno("cannot open " + name_);
  }
}

File& File::operator=(File&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  std::swap(name_, other.name_);
  return *this;
}

File::~File() {
  if (descriptor_ >= 0) {
    ::close(descriptor_);
  }
}

void File::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) {
      throw_errno("cannot write " + name_);
    }
    bytes.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(written, 0)));
  }
}

void File::write_at(Bytes offset, std::string_view bytes) const {
  if (::lseek(descriptor_, static_cast<off_t>(offset.value()), SEEK_SET) < 0) {
    throw_errno("cannot write " + name_);
  }
  write(bytes);
}

std::string File::read_at(Bytes offset, Bytes size) const {
  std::string bytes(size.value(), '\0');
  const ssize_t got =
      ::pread(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset.value()));
  if (got < 0) {
    throw_errno("cannot read " + name_);
  }
  bytes.resize(static_cast<std::size_t>(got));
  return bytes;
}

std::string File::read_rest() const {
  std::string bytes;
  std::array<char, 4096> block{};
  for (ssize_t got = 0; (got = ::read(descriptor_, block.data(), block.size())) != 0;) {
    if (got < 0 && errno != EINTR) {
      throw_errno("cannot read " + name_);
    }
    bytes.append(block.data(), static_cast<std::size_t>(std::max<ssize_t>(got, 0)));
  }
  return bytes;
}

void File::sync() const {
  if (::fsync(descriptor_) != 0) {
    throw_errno("cannot write " + name_);
  }
}

void File::sync_file_system() const {
  if (::syncfs(descriptor_) != 0) {
    throw_errno("cannot write " + name_);
  }
}

Pipe Pipe::make() {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) {
    throw_errno("cannot make a pipe");
  }
  return {File{ends[0]}, File{ends[1]}};
}

std::optional<FileId> file_id(const fs::path& path) {
  struct stat found {};
  return ::stat(path.c_str(), &found) == 0 ? std::optional{FileId{found.st_dev, found.st_ino}}
                                           : std::nullopt;
}

bool is_on_network(const fs::path& path) {
  constexpr std::array<std::uint32_t, 10> types{
      0x6969,      // NFS
      0xFF534D42,  // CIFS
      0xFE534D42,  // SMB2
      0x00C36400,  // Ceph
      0x0BD00BD0,  // Lustre
      0x47504653,  // GPFS
      0x19830326,  // BeeGFS
      0x5346414F,  // AFS
      0x6B414653,  // The kernel's AFS
      0x01021997,  // 9P
  };
  struct statfs found {};
  return ::statfs(path.c_str(), &found) == 0 &&
         std::ranges::count(types, static_cast<std::uint32_t>(found.f_type)) > 0;
}

std::optional<std::string> read_if_there(const fs::path& path) {
  const File file{::open(path.c_str(), O_RDONLY | O_CLOEXEC), path};
  try {
    return file ? std::optional{file.read_rest()} : std::nullopt;
  } catch (const std::system_error&) {
    return std::nullopt;  // A process can end between the opening and the reading of its files.
  }
}

bool try_write(const fs::path& path, std::string_view value) {
  const File file{::open(path.c_str(), O_WRONLY | O_TRUNC | O_CLOEXEC)};
  return file && ::write(file.descriptor(), value.data(), value.size()) >= 0;
}

void save_private(const fs::path& path, std::string_view bytes) {
  const fs::path draft = path.string() + ".new" + std::to_string(::getpid());
  const File file{draft, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW};
  try {
    file.write(bytes);
    file.sync();
  } catch (const std::system_error&) {
    remove_tree(draft);
    throw;
  }
  fs::rename(draft, path);
}

void make_private_folder(const fs::path& path) {
  if (fs::create_directories(path)) {
    fs::permissions(path, fs::perms::owner_all);
  }
}

void remove_tree(const fs::path& path) {
  std::error_code error;
  fs::remove_all(path, error);
  if (!error) {
    return;
  }
  fs::permissions(path, fs::perms::owner_all, fs::perm_options::add, error);
  for (fs::recursive_directory_iterator entry{path, error}, end; !error && entry != end;
       entry.increment(error)) {
    if (fs::is_directory(entry->symlink_status(error))) {
      fs::permissions(entry->path(), fs::perms::owner_all, fs::perm_options::add, error);
    }
  }
  fs::remove_all(path, error);
}

File lock(const fs::path& path) {
  File file{path, O_RDONLY};
  while (::flock(file.descriptor(), LOCK_EX) != 0) {
    if (errno != EINTR) {
      throw_errno("cannot lock " + path.string());
    }
  }
  return file;
}

}  // namespace gridq::live
