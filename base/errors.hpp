// Bad input is an exception that names its cause. A bug is a failed check, kept in release builds.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>

namespace gridq {

/// Where a piece of input stands: a file and its line, or a flag. Line 0 means the whole.
struct Origin {
  std::string source;
  std::size_t line = 0;
};

/// Input that the user can correct. The programs print it and exit with 2.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
  InputError(const Origin& origin, std::string_view problem);
};

[[noreturn]] void fail_check(const char* condition, const char* file, int line);

}  // namespace gridq

#define GRIDQ_CHECK(condition) \
  ((condition) ? static_cast<void>(0) : ::gridq::fail_check(#condition, __FILE__, __LINE__))
