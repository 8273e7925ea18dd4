#include "live/files/local_copy.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "live/files/disk_errors.hpp"
#include "live/system/machine.hpp"
#include "messages/ids.hpp"

namespace gridq::live {
namespace {

/// The disk's room is looked at between two of these.
constexpr std::size_t copied_block = 1U << 20U;

void copy_data(const File& source, const File& copy, const fs::path& to) {
  if (::ioctl(copy.descriptor(), FICLONE, source.descriptor()) == 0) {
    return;
  }
  for (ssize_t copied = 1; copied > 0;) {
    require_room(to);
    copied = ::sendfile(copy.descriptor(), source.descriptor(), nullptr, copied_block);
    if (copied < 0) {
      throw_errno("cannot write " + to.string());
    }
  }
}

}  // namespace

const std::string& own_file_view() {
  static const std::string view = [] {
    std::vector<gid_t> groups(static_cast<std::size_t>(std::max(::getgroups(0, nullptr), 0)));
    groups.resize(static_cast<std::size_t>(
        std::max(::getgroups(static_cast<int>(groups.size()), groups.data()), 0)));
    std::string facts = fmt::format("{} {} {} {} {}", machine_id(), boot_id(), ::geteuid(),
                                    ::getegid(), fmt::join(groups, ","));
    for (const char* const place :
         {"/", "/proc/self/ns/mnt", "/proc/self/ns/net", "/proc/self/ns/user"}) {
      const FileId id = file_id(place).value_or(FileId{});
      facts += fmt::format(" {}:{}", id.device, id.inode);
    }
    return fmt::format("{:016x}", static_cast<std::uint64_t>(agent_id(facts)));
  }();
  return view;
}

void copy_version(const fs::path& from, const FileStamp& stamp, const fs::path& to, mode_t mode,
                  const std::string& name) {
  // A pipe that has taken its place must not make this wait.
  const File source{::open(from.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC), name};
  if (!source && errno != ENOENT && errno != ENOTDIR) {
    throw_errno(name);
  }
  const auto require_unchanged = [&] {
    struct stat status {};
    if (!source || ::fstat(source.descriptor(), &status) != 0 || FileStamp::of(status) != stamp) {
      throw SpoiledFiles(name + " changed while it was being sent");
    }
  };
  require_unchanged();
  const File copy{to, O_WRONLY | O_CREAT | O_EXCL, mode};
  try {
    copy_data(source, copy, to);
    require_unchanged();
  } catch (const std::runtime_error&) {
    ::unlink(to.c_str());
    throw;
  }
}

}  // namespace gridq::live
