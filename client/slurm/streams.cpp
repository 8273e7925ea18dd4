#include "client/slurm/streams.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <map>

#include "base/strings.hpp"
#include "live/system/file.hpp"
#include "live/system/machine.hpp"

namespace gridq::slurm_commands {
namespace {

std::optional<std::string> value_in_this_job(char letter) {
  const auto either = [](const char* name, const std::string& otherwise) {
    return variable(name).empty() ? otherwise : variable(name);
  };
  const std::string job = variable("SLURM_JOB_ID");
  const std::string step = variable("SLURM_STEP_ID");
  const std::map<char, std::string> values{
      {'A', either("SLURM_ARRAY_JOB_ID", job)},
      {'a', either("SLURM_ARRAY_TASK_ID", "4294967294")},  // Slurm's "no value".
      {'J', step.empty() ? job : job + "." + step},
      {'j', job},
      {'N', variable("SLURMD_NODENAME")},
      {'n', "0"},
      {'s', either("SLURM_STEP_ID", "batch")},
      {'t', "0"},
      {'u', variable("SLURM_JOB_USER")},
      {'x', variable("SLURM_JOB_NAME")}};
  return values.contains(letter) ? std::optional{values.at(letter)} : std::nullopt;
}

void open_as(int descriptor, const std::string& path, int flags) {
  const live::File file{path == "none" ? "/dev/null" : path, flags, 0666};
  ::dup2(file.descriptor(), descriptor);
}

}  // namespace

std::string variable(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string fill_pattern(std::string_view pattern,
                         const std::function<std::optional<std::string>(char)>& value_of) {
  constexpr std::size_t widest = 10;
  if (pattern.find('\\') != std::string_view::npos) {
    return fmt::format("{}", fmt::join(split(pattern, '\\'), ""));
  }
  std::string text;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    const std::size_t letter =
        pattern[i] == '%' ? pattern.find_first_not_of("0123456789", i + 1) : pattern.size();
    if (letter >= pattern.size()) {
      text += pattern[i];
      continue;
    }
    const std::string whole{pattern.substr(i, letter + 1 - i)};
    const std::string value = whole == "%%" ? "%" : value_of(pattern[letter]).value_or(whole);
    const std::size_t width =
        parse_number<std::size_t>(pattern.substr(i + 1, letter - i - 1)).value_or(0);
    text += parse_number<std::uint64_t>(value)
                ? fmt::format("{:0>{}}", value, std::min(width, widest))
                : value;
    i = letter;
  }
  return text;
}

void Streams::redirect() const {
  const int writing = O_WRONLY | O_CREAT | O_APPEND | (appends ? 0 : O_TRUNC);
  const std::string out = fill_pattern(output, value_in_this_job);
  const std::string err = fill_pattern(error, value_in_this_job);
  if (!input.empty()) {
    open_as(STDIN_FILENO, fill_pattern(input, value_in_this_job), O_RDONLY);
  }
  if (!out.empty()) {
    open_as(STDOUT_FILENO, out, writing);
  }
  if (!err.empty() && err != out) {
    open_as(STDERR_FILENO, err, writing);
  } else if (!out.empty()) {
    ::dup2(STDOUT_FILENO, STDERR_FILENO);
  }
}

}  // namespace gridq::slurm_commands
