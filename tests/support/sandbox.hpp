// A temporary folder in which a test runs the real programs.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

namespace gridq::testing {

struct Finished {
  int exit_code = -1;
  std::string out;
  std::string err;
};

class Sandbox {
 public:
  Sandbox();
  ~Sandbox();
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;

  const std::filesystem::path& path() const { return path_; }
  void write(const std::string& name, const std::string& bytes) const;
  std::string read(const std::string& name) const;
  bool has(const std::string& name) const;

  /// Runs a bash script in the folder, with the built programs on PATH and GRIDQ_DIR inside it.
  Finished run(const std::string& script) const;

 private:
  std::filesystem::path path_;
};

/// Whether the condition came true within half a minute.
bool eventually(const std::function<bool()>& condition);

std::filesystem::path source_file(const std::string& name);

/// A file of the public data that lies beside the checkout, if it is there.
std::optional<std::filesystem::path> shared_file(const std::string& name);

}  // namespace gridq::testing
