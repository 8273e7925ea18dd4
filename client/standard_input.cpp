#include "client/standard_input.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/strings.hpp"

namespace gridq {

SpooledStdin::SpooledStdin() {
  std::string name = std::filesystem::temp_directory_path() / "gridq-stdin-XXXXXX";
  const int descriptor = ::mkostemp(name.data(), O_CLOEXEC);
  if (descriptor < 0) {
    live::throw_errno("cannot keep stdin in " + name);
  }
  file_ = live::File{descriptor, name};
  ::unlink(name.c_str());
  std::array<char, 65536> block{};
  for (ssize_t size = 0; (size = ::read(STDIN_FILENO, block.data(), block.size())) != 0;) {
    if (size < 0) {
      live::throw_errno("cannot read stdin");
    }
    file_.write({block.data(), static_cast<std::size_t>(size)});
  }
}

live::TreeEntry SpooledStdin::entry() const {
  const std::string path = fmt::format("/proc/self/fd/{}", file_.descriptor());
  return {live::RecordHeader::Kind::file, 0600, std::string{live::stdin_name}, path,
          live::FileStamp::at(path)};
}

bool is_shell(const std::string& program) {
  constexpr std::array shells{"sh", "bash", "dash", "zsh", "ksh", "csh", "tcsh", "fish"};
  return std::ranges::count(shells, std::filesystem::path{program}.filename().native()) > 0;
}

std::string warning_of_unread_script(const Command& command) {
  const std::vector<std::string>& words = command.arguments;
  struct stat input {};
  if (command.has_stdin || !command.script.empty() || words.empty() || !is_shell(words.front()) ||
      ::fstat(STDIN_FILENO, &input) != 0 || S_ISCHR(input.st_mode)) {
    return {};
  }
  const auto is_plain_option = [](const std::string& word) {
    return word == "pipefail" || word.starts_with("--") ||
           (word.starts_with('-') && word.find('c') == std::string::npos);
  };
  if (std::ranges::count(words, "--version") > 0 ||
      (std::ranges::count(words, "-s") == 0 &&
       !std::all_of(words.begin() + 1, words.end(), is_plain_option))) {
    return {};
  }
  return fmt::format(
      "{} gets an empty stdin, so it will run nothing; add --stdin to pass your script on, or use "
      "--script FILE",
      printable(words.front()));
}

}  // namespace gridq
