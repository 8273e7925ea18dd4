// A file that lives in memory, for a library that wants a path or a descriptor.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <string>
#include <system_error>

namespace gridq::sim {

class MemoryFile {
 public:
  MemoryFile() : descriptor_(::memfd_create("gridq", MFD_CLOEXEC)) {
    if (descriptor_ < 0) {
      throw std::system_error(errno, std::generic_category(), "cannot make a file in memory");
    }
  }
  ~MemoryFile() { ::close(descriptor_); }
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;

  int descriptor() const { return descriptor_; }
  std::string path() const { return "/proc/self/fd/" + std::to_string(descriptor_); }

 private:
  int descriptor_;
};

}  // namespace gridq::sim
