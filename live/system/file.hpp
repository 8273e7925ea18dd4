// File descriptors and small files. A failure is a std::system_error that names the file.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "messages/quantity.hpp"

namespace gridq::live {

namespace fs = std::filesystem;

/// Throws errno, as "`action`: the cause".
[[noreturn]] void throw_errno(const std::string& action);

class File {
 public:
  File() = default;
  explicit File(int descriptor, std::string name = "a pipe")
      : descriptor_(descriptor), name_(std::move(name)) {}
  /// No child inherits it.
  File(const fs::path& path, int flags, mode_t mode = 0600);
  File(File&& other) noexcept { *this = std::move(other); }
  File& operator=(File&& other) noexcept;
  ~File();

  explicit operator bool() const { return descriptor_ >= 0; }
  int descriptor() const { return descriptor_; }

  void write(std::string_view bytes) const;
  void write_at(Bytes offset, std::string_view bytes) const;
  /// Fewer bytes only at the end of the file.
  std::string read_at(Bytes offset, Bytes size) const;
  std::string read_rest() const;
  void sync() const;
  /// Quicker than syncing thousands of files one by one.
  void sync_file_system() const;

 private:
  int descriptor_ = -1;
  std::string name_;
};

struct Pipe {
  File reader;
  File writer;

  static Pipe make();
};

/// Tells a file from one that later has its name, for as long as the first is open.
struct FileId {
  dev_t device = 0;
  ino_t inode = 0;

  bool operator==(const FileId&) const = default;
};

/// Nothing if there is no such file.
std::optional<FileId> file_id(const fs::path& path);
/// Whether other hosts may mount it too, as with NFS.
bool is_on_network(const fs::path& path);

std::optional<std::string> read_if_there(const fs::path& path);
/// For the kernel's control files. Returns whether it took the value.
bool try_write(const fs::path& path, std::string_view value);
/// Whole or not at all, durably, and for its owner's eyes only.
void save_private(const fs::path& path, std::string_view bytes);
void make_private_folder(const fs::path& path);
/// Also what a job has made read-only. It never fails.
void remove_tree(const fs::path& path);

/// An exclusive lock on a file or folder, which it waits for.
[[nodiscard]] File lock(const fs::path& path);

}  // namespace gridq::live
