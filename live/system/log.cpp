#include "live/system/log.hpp"

#include <fcntl.h>
#include <spdlog/sinks/rotating_file_sink.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <bit>

#include "base/strings.hpp"
#include "live/system/file.hpp"

namespace gridq::live::log {
namespace {

std::uint64_t dropped_count = 0;

struct Destination {
  std::string agent;
  std::optional<std::filesystem::path> file;
  std::shared_ptr<spdlog::logger> logger = spdlog::default_logger();
  std::string trouble;
  std::function<void()> on_trouble;
};

Destination& destination() {
  static Destination only;
  return only;
}

void note_trouble(const std::string& cause) {
  Destination& to = destination();
  if (std::exchange(to.trouble, "cannot write its log: " + cause).empty() && to.on_trouble) {
    to.on_trouble();
  }
}

spdlog::sink_ptr make_sink(const std::optional<std::filesystem::path>& file) {
  constexpr std::size_t largest_file = 4'000'000;
  if (!file) {
    return std::make_shared<spdlog::sinks::stderr_sink_st>();
  }
  // Tried first, since spdlog sleeps and tries again.
  const File writable{*file, O_WRONLY | O_CREAT | O_APPEND, 0666};
  spdlog::file_event_handlers handlers;
  handlers.after_open = [](const std::string& /*name*/, std::FILE* stream) {
    ::fcntl(::fileno(stream), F_SETFD, FD_CLOEXEC);
  };
  return std::make_shared<spdlog::sinks::rotating_file_sink_st>(*file, largest_file, 2, false,
                                                                handlers);
}

void open_destination() {
  Destination& to = destination();
  to.logger.reset();
  try {
    to.logger = std::make_shared<spdlog::logger>(to.agent, make_sink(to.file));
  } catch (const std::exception& error) {
    note_trouble(error.what());
    return;
  }
  to.trouble.clear();
  to.logger->set_pattern("%Y-%m-%d %H:%M:%S.%e %n %l: %v");
  to.logger->flush_on(spdlog::level::info);
  to.logger->set_error_handler(note_trouble);
}

}  // namespace

void open(const std::string& agent, const std::optional<std::filesystem::path>& file) {
  destination().agent = agent;
  destination().file = file;
  open_destination();
}

std::string trouble() {
  if (const std::string before = destination().trouble; !before.empty()) {
    open_destination();
    warn("lines may be missing before this one ({})", before);
  }
  return destination().trouble;
}

void on_trouble(std::function<void()> action) { destination().on_trouble = std::move(action); }

void write(bool warning, std::string_view text) {
  // After a failed rotation, spdlog would write to a file that it has closed.
  if (const Destination& to = destination(); to.trouble.empty()) {
    to.logger->log(warning ? spdlog::level::warn : spdlog::level::info, "{}", printable(text));
  }
}

void dropped(std::string_view sender) {
  if (std::has_single_bit(++dropped_count)) {
    warn("dropped a malformed message from {}; {} so far", sender, dropped_count);
  }
}

std::uint64_t dropped_messages() { return dropped_count; }

}  // namespace gridq::live::log
