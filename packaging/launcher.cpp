// bin/gridq of the relocatable archive. It is linked statically, and runs the real program with the
// archive's own loader and libraries. Unlike a script or LD_LIBRARY_PATH, it leaves the environment
// exactly as it is, for jobs to inherit.
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <string>
#include <vector>

int main(int argc, char** argv) {
  constexpr int cannot_start = 127;
  std::error_code error;
  const std::filesystem::path own = std::filesystem::read_symlink("/proc/self/exe", error);
  if (error) {
    std::perror("gridq: cannot read /proc/self/exe");
    return cannot_start;
  }
  const std::filesystem::path root = own.parent_path().parent_path();
  // The loader expands $ORIGIN. It would split the folder's own name at a colon.
  std::vector<std::string> words{root / "lib/gridq-loader", "--library-path", "$ORIGIN/../lib",
                                 root / "libexec/gridq"};
  std::vector<char*> arguments;
  arguments.reserve(words.size() + static_cast<std::size_t>(argc));
  for (std::string& word : words) {
    arguments.push_back(word.data());
  }
  arguments.insert(arguments.end(), argv + 1, argv + argc + 1);
  ::execv(arguments.front(), arguments.data());
  std::perror(("gridq: cannot run " + words.front()).c_str());
  return cannot_start;
}
