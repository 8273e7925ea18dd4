#include "live/net/descriptor_budget.hpp"

#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>

namespace gridq::live {
namespace {

std::atomic<bool> keeps_reserve = false;

/// The reserve is for the journal, logs and jobs' files.
bool is_within_reserves(int descriptor, std::uint64_t reserves) {
  constexpr std::uint64_t largest_reserve = 1024;
  const std::uint64_t limit = descriptor_limit();
  return static_cast<std::uint64_t>(descriptor) + reserves * std::min(limit / 6, largest_reserve) >=
         limit;
}

}  // namespace

std::uint64_t descriptor_limit() {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  return limit.rlim_cur;
}

void keep_descriptors_in_reserve() { keeps_reserve = true; }

bool is_near_reserve(int descriptor) { return is_within_reserves(descriptor, 2); }

}  // namespace gridq::live

// This takes the place of the C library's. ZeroMQ accepts on a thread of its own, has no limit on
// connections, and aborts if a socket file's accept fails with EMFILE. It does expect ECONNABORTED.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the library's are reserved.
extern "C" [[gnu::visibility("default")]] int accept4(int listener, sockaddr* address,
                                                      socklen_t* size, int flags) {
  const auto accepted = static_cast<int>(::syscall(SYS_accept4, listener, address, size, flags));
  if (!gridq::live::keeps_reserve) {
    return accepted;
  }
  if (accepted >= 0 && gridq::live::is_within_reserves(accepted, 1)) {
    ::close(accepted);
  } else if (accepted < 0 && (errno == EMFILE || errno == ENFILE)) {
    ::usleep(10'000);  // The caller still waits, so ZeroMQ will be back at once.
  } else {
    return accepted;
  }
  errno = ECONNABORTED;
  return -1;
}
