#include "live/files/disk_errors.hpp"

#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>

namespace gridq::live {

DiskFailure DiskFailure::of(const std::exception_ptr& error) {
  constexpr std::array passing{ENOSPC, EDQUOT, EROFS, EMFILE, ENFILE, ENOMEM};
  try {
    std::rethrow_exception(error);
  } catch (const Unwritable& failure) {
    return {failure.what(), Remedy::wait};
  } catch (const SpoiledFiles& failure) {
    return {failure.what(), Remedy::new_attempt};
  } catch (const std::system_error& failure) {
    const bool passes = std::ranges::count(passing, failure.code().value()) > 0;
    return {failure.what(), passes ? Remedy::wait : Remedy::none};
  } catch (const std::runtime_error& failure) {
    return {failure.what()};
  }
}

void require_room(const fs::path& path, unsigned margins) {
  constexpr std::uint64_t widest_margin = 16'000'000;
  struct statvfs disk {};
  if (::statvfs(path.c_str(), &disk) != 0) {
    return;
  }
  const std::uint64_t margin =
      std::min<std::uint64_t>(disk.f_blocks * disk.f_frsize / 16, widest_margin);
  if ((::geteuid() == 0 ? disk.f_bfree : disk.f_bavail) * disk.f_frsize < margins * margin) {
    throw std::system_error(ENOSPC, std::generic_category(), "cannot write " + path.string());
  }
}

}  // namespace gridq::live
