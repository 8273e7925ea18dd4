// What a simulated job does when it runs. Only the executor reads it, so no policy sees true work.
#pragma once

#include <cstring>
#include <string>

#include "base/errors.hpp"
#include "messages/quantity.hpp"

namespace gridq::sim {

struct Program {
  /// Of each thread.
  Work work;
  Bytes output;
  /// Seeds the job's own chance of failing, so that it is the same under every policy.
  std::uint64_t luck = 0;
  /// Its position in the config, where its time limit and its speed-up are.
  std::uint64_t workload = 0;
  /// What it really takes from its start on, or 0 if that is never more than it requests.
  Bytes memory;

  std::string bytes() const { return {reinterpret_cast<const char*>(this), sizeof(Program)}; }

  static Program from(const std::string& bytes) {
    GRIDQ_CHECK(bytes.size() == sizeof(Program));
    Program program;
    std::memcpy(&program, bytes.data(), sizeof(Program));
    return program;
  }
};

}  // namespace gridq::sim
