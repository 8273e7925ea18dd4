// The one way to start a program.
#pragma once

#include <system_error>
#include <vector>

#include "live/system/file.hpp"

namespace gridq::live {

struct Spawn {
  const std::vector<std::string>& arguments;
  /// Of two variables with one name, the later holds.
  const std::vector<std::string>& environment;
  fs::path folder;
  int out = -1;
  int err = -1;
  /// A cgroup's list of members, or -1.
  int cgroup = -1;
  /// In a session of its own, it is out of the terminal's reach and can be signalled as a group.
  bool own_session = true;
};

/// The program cannot be found or executed.
struct ProgramError : std::system_error {
  using std::system_error::system_error;
};

/// No shell is involved. Throws a std::system_error that names the folder or the program.
pid_t spawn(const Spawn& job);

/// The `gridq` that lies beside this program, or is it.
fs::path gridq_program();

/// Whether `spawn` would find it with this process's own environment.
bool is_program(const std::string& name);
const std::vector<std::string>& own_environment();

/// The agent needs a few descriptors for each running job. Jobs still get the usual limit.
void raise_descriptor_limit();

}  // namespace gridq::live
