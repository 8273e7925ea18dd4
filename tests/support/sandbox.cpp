#include "tests/support/sandbox.hpp"

#include <fmt/core.h>
#include <sys/wait.h>

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <thread>

#include "base/errors.hpp"

namespace gridq::testing {

namespace fs = std::filesystem;

Sandbox::Sandbox() {
  std::string name = (fs::temp_directory_path() / "gridq-test-XXXXXX").string();
  GRIDQ_CHECK(::mkdtemp(name.data()) != nullptr);
  path_ = fs::canonical(name);
  fs::create_directory(path_ / ".runs");
}

Sandbox::~Sandbox() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

void Sandbox::write(const std::string& name, const std::string& bytes) const {
  fs::create_directories((path_ / name).parent_path());
  std::ofstream{path_ / name, std::ios::binary} << bytes;
}

std::string Sandbox::read(const std::string& name) const {
  std::ostringstream bytes;
  bytes << std::ifstream{path_ / name, std::ios::binary}.rdbuf();
  return bytes.str();
}

bool Sandbox::has(const std::string& name) const { return fs::exists(path_ / name); }

Finished Sandbox::run(const std::string& script) const {
  static std::atomic<int> runs = 0;
  const std::string stem = fmt::format(".runs/{}", ++runs);
  write(stem + ".sh", script);
  const std::string command = fmt::format(
      "cd '{0}' && PATH='{1}':\"$PATH\" GRIDQ_DIR='{0}/state' "
      "timeout 240 bash {2}.sh </dev/null >{2}.out 2>{2}.err",
      path_.string(), GRIDQ_PROGRAMS, stem);
  const int status = std::system(command.c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read(stem + ".out"), read(stem + ".err")};
}

bool eventually(const std::function<bool()>& condition) {
  using namespace std::chrono_literals;
  const auto give_up = std::chrono::steady_clock::now() + 30s;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > give_up) {
      return false;
    }
    std::this_thread::sleep_for(10ms);
  }
  return true;
}

fs::path source_file(const std::string& name) { return fs::path{GRIDQ_SOURCES} / name; }

std::optional<fs::path> shared_file(const std::string& name) {
  const fs::path path = source_file("../shared") / name;
  return fs::exists(path) ? std::optional{fs::canonical(path)} : std::nullopt;
}

}  // namespace gridq::testing
