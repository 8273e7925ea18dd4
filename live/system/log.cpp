#include "live/system/log.hpp"

#include <fcntl.h>
#include <spdlog/sinks/rotating_file_sink.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include "base/strings.hpp"

#include <bit>

namespace gridq::live::log {
namespace {

std::uint64_t dropped_count = 0;

}  // namespace

void open(const std::string& agent, const std::optional<std::filesystem::path>& file) {
  constexpr std::size_t largest_file = 4'000'000;
  spdlog::file_event_handlers handlers;
  handlers.after_open = [](const std::string& /*name*/, std::FILE* stream) {
    ::fcntl(::fileno(stream), F_SETFD, FD_CLOEXEC);
  };
  spdlog::set_default_logger(
      file ? spdlog::rotating_logger_st(agent, *file, largest_file, 2, false, handlers)
           : spdlog::stderr_logger_st(agent));
  spdlog::set_pattern("%Y-%m-%d %H:%M:%S.%e %n %l: %v");
  spdlog::flush_on(spdlog::level::info);
}

void write(bool warning, std::string_view text) {
  spdlog::log(warning ? spdlog::level::warn : spdlog::level::info, "{}", printable(text));
}

void dropped(std::string_view sender) {
  if (std::has_single_bit(++dropped_count)) {
    warn("dropped a malformed message from {}; {} so far", sender, dropped_count);
  }
}

std::uint64_t dropped_messages() { return dropped_count; }

}  // namespace gridq::live::log
