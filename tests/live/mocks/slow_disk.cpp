// Preloaded, it puts the disk under the orders of files in the folder $DISK_ORDERS. While `hang` is
// there, no sync returns. With `fail`, syncs fail. With `full`, no file named `log` can be written.
// It answers each order that it has obeyed by making the folder `obeyed`.
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <string>

namespace {

bool is_ordered(const char* order) {
  const char* const orders = std::getenv("DISK_ORDERS");
  if (orders == nullptr || ::access((std::string{orders} + "/" + order).c_str(), F_OK) != 0) {
    return false;
  }
  ::mkdir((std::string{orders} + "/obeyed").c_str(), 0700);
  return true;
}

int sync_as_ordered(int descriptor) {
  while (is_ordered("hang")) {
    ::usleep(10'000);
  }
  if (is_ordered("fail")) {
    errno = EIO;
    return -1;
  }
  return static_cast<int>(::syscall(SYS_fsync, descriptor));
}

bool is_log(int descriptor) {
  std::array<char, 4096> path{};
  const std::string link = "/proc/self/fd/" + std::to_string(descriptor);
  return ::readlink(link.c_str(), path.data(), path.size() - 1) > 0 &&
         std::string{path.data()}.ends_with("/log");
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the library's are reserved.
extern "C" int fsync(int descriptor) { return sync_as_ordered(descriptor); }

extern "C" int fdatasync(int descriptor) { return sync_as_ordered(descriptor); }

extern "C" ssize_t write(int descriptor, const void* bytes, size_t size) {
  if (is_log(descriptor) && is_ordered("full")) {
    errno = ENOSPC;
    return -1;
  }
  return ::syscall(SYS_write, descriptor, bytes, size);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
