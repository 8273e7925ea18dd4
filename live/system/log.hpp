// An agent's log. spdlog writes it, behind this header.
#pragma once

#include <fmt/core.h>

#include <filesystem>
#include <functional>
#include <optional>

namespace gridq::live::log {

/// To standard error, or to a file that is rotated so that it never fills the disk.
void open(const std::string& agent, const std::optional<std::filesystem::path>& file);

/// Why the file cannot be written, or nothing. Lines are dropped until it can, which this tries.
std::string trouble();
/// `action` is called when trouble begins.
void on_trouble(std::function<void()> action);

void write(bool warning, std::string_view text);

/// Counts a malformed message. It logs the first, the second, the fourth, and so on.
void dropped(std::string_view sender);
std::uint64_t dropped_messages();

template <class... Values>
void info(fmt::format_string<Values...> format, Values&&... values) {
  write(false, fmt::format(format, std::forward<Values>(values)...));
}

template <class... Values>
void warn(fmt::format_string<Values...> format, Values&&... values) {
  write(true, fmt::format(format, std::forward<Values>(values)...));
}

}  // namespace gridq::live::log
