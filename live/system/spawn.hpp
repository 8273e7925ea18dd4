// The one way to start a program.
#pragma once

#include <set>
#include <system_error>
#include <vector>

#include "live/system/file.hpp"
#include "live/system/shell.hpp"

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
  /// Another, which limits its memory, or -1.
  int memory_cgroup = -1;
  /// Its stdin, or -1 for an empty one.
  int in = -1;
  /// In a session of its own, it is out of the terminal's reach and can be signalled as a group.
  bool own_session = true;
  /// A job's first process gets a mark (see `mark_of`), and is what the kernel kills first when
  /// memory runs out.
  bool is_job = false;
  /// In place of this process's own, as far as it may. May be null.
  const Shell* shell = nullptr;
  /// Ids of ended processes by which jobs still go, and which it must not get. May be null.
  const std::set<pid_t>* ids_in_use = nullptr;
};

/// The program cannot be found or executed.
class ProgramError : public std::system_error {
 public:
  ProgramError(int error, const std::string& message)
      : std::system_error(error, std::generic_category()), message_(message) {}

  const char* what() const noexcept override { return message_.what(); }

 private:
  std::runtime_error message_;
};

/// As with execvp, only a script without a #! line goes through a shell. Throws a
/// std::system_error that names the folder or the program.
pid_t spawn(const Spawn& job);

/// The first process of the job that this one descends from. The mark is the limit on file locks,
/// which Linux ignores, and which a daemon keeps when it sheds its session and its environment.
std::optional<pid_t> mark_of(pid_t process);

/// The `gridq` that lies beside this program, or is it.
fs::path gridq_program();

/// Whether `spawn` would find it with this process's own environment.
bool is_program(const std::string& name);
const std::vector<std::string>& own_environment();

/// The agent needs a few descriptors for each running job. Jobs still get the usual limit.
void raise_descriptor_limit();
/// Before this process executes another program.
void restore_descriptor_limit();

}  // namespace gridq::live
