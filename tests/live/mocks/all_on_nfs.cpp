// Preloaded, it makes every file system pass for NFS.
#include <linux/magic.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the library's are reserved.
extern "C" [[gnu::visibility("default")]] int statfs(const char* path, struct statfs* found) {
  const auto status = static_cast<int>(::syscall(SYS_statfs, path, found));
  found->f_type = NFS_SUPER_MAGIC;
  return status;
}
