#include "client/session.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/strings.hpp"
#include "client/grid_choice.hpp"

namespace gridq {
namespace {

/// Takes the place of a standard stream.
class CapturedStream {
 public:
  explicit CapturedStream(int descriptor)
      : file_(::memfd_create("gridq", MFD_CLOEXEC), "the output") {
    if (::dup2(file_.descriptor(), descriptor) < 0) {
      live::throw_errno("cannot start a session");
    }
  }

  std::string take() const {
    std::fflush(nullptr);
    ::lseek(file_.descriptor(), 0, SEEK_SET);
    std::string bytes = file_.read_rest();
    ::lseek(file_.descriptor(), 0, SEEK_SET);
    if (::ftruncate(file_.descriptor(), 0) != 0) {
      live::throw_errno("cannot go on with the session");
    }
    return bytes;
  }

 private:
  live::File file_;
};

struct SessionRequest {
  /// The first is the working folder.
  std::vector<std::string> words;
  std::vector<std::string> environment;
};

std::optional<std::vector<std::string>> read_words(std::FILE* input, std::size_t size) {
  constexpr std::size_t largest_session_request = 200'000'000;
  std::string bytes(std::min(size, largest_session_request), '\0');
  if (std::fread(bytes.data(), 1, bytes.size(), input) != size) {
    return std::nullopt;
  }
  const std::vector<std::string_view> words = split(bytes, '\0');
  return std::vector<std::string>{words.begin(), words.end() - 1};
}

std::optional<SessionRequest> read_request(std::FILE* input) {
  std::array<char, 64> header{};
  if (std::fgets(header.data(), header.size(), input) == nullptr) {
    return std::nullopt;
  }
  const std::vector<std::string_view> sizes = split(trim(header.data()), ' ');
  const auto of_words = parse_number<std::size_t>(sizes.front());
  const auto of_environment = parse_number<std::size_t>(sizes.back());
  auto words =
      sizes.size() == 2 && of_words && of_environment ? read_words(input, *of_words) : std::nullopt;
  auto environment = words ? read_words(input, of_environment.value_or(0)) : std::nullopt;
  if (!words || words->size() < 2 || !environment) {
    throw InputError(
        "that is no request, or a larger one than 200 MB; `gridq session` is for programs");
  }
  return SessionRequest{std::move(*words), std::move(*environment)};
}

void set_environment(const std::vector<std::string>& variables) {
  ::clearenv();
  for (const std::string& variable : variables) {
    const std::size_t equals = variable.find('=');
    ::setenv(variable.substr(0, equals).c_str(), variable.substr(equals + 1).c_str(), 1);
  }
  ::tzset();
}

}  // namespace

void serve_session(const std::function<int(std::vector<std::string>)>& run) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> requests{
      ::fdopen(::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3), "r"), std::fclose};
  const live::File replies{::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3), "the reply"};
  const live::File own_errors{::fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 3)};
  if (!requests) {
    live::throw_errno("cannot read requests");
  }
  ::dup2(live::File{"/dev/null", O_RDONLY}.descriptor(), STDIN_FILENO);
  const CapturedStream out{STDOUT_FILENO};
  const CapturedStream err{STDERR_FILENO};
  const KeptConnection kept;
  std::vector<std::string> environment;
  try {
    while (std::optional<SessionRequest> request = read_request(requests.get())) {
      if (request->environment != environment) {
        set_environment(environment = std::move(request->environment));
      }
      std::filesystem::current_path(request->words.front());
      const int code = run({request->words.begin() + 1, request->words.end()});
      const std::string output = out.take();
      const std::string errors = err.take();
      replies.write(
          fmt::format("{} {} {}\n{}{}", code, output.size(), errors.size(), output, errors));
    }
  } catch (...) {
    ::dup2(own_errors.descriptor(), STDERR_FILENO);
    throw;
  }
}

}  // namespace gridq
