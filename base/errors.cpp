#include "base/errors.hpp"

#include <fmt/core.h>

#include <cstdlib>

namespace gridq {
namespace {

std::string locate(const Origin& origin, std::string_view problem) {
  if (origin.line == 0) {
    return fmt::format("{}: {}", origin.source, problem);
  }
  return fmt::format("{}:{}: {}", origin.source, origin.line, problem);
}

}  // namespace

InputError::InputError(const Origin& origin, std::string_view problem)
    : std::runtime_error(locate(origin, problem)) {}

void fail_check(const char* condition, const char* file, int line) {
  fmt::print(stderr, "gridq: bug at {}:{}: expected {}\n", file, line, condition);
  std::abort();
}

}  // namespace gridq
