// Command lines as Slurm reads them, which is with getopt_long and its abbreviations.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace gridq::slurm_commands {

using Words = std::vector<std::string>;

struct Option {
  /// As getopt writes it: a final ":" takes a value, and "::" may take one.
  std::string_view name;
  char letter = 0;
  /// Why gridq cannot honour it, or empty.
  std::string_view refusal;
};

class Arguments {
 public:
  enum class Flags : std::uint8_t { anywhere, before_the_rest };

  Arguments() = default;
  /// Throws an InputError for an option that is unknown or refused.
  Arguments(std::span<const Option> options, const Words& given, Flags flags = Flags::anywhere);

  void set(std::string name, std::string value);
  /// Its options win.
  void append(const Arguments& later);

  bool has(std::string_view name) const { return find(name).has_value(); }
  /// The last value given.
  std::optional<std::string> find(std::string_view name) const;
  std::string text(std::string_view name) const { return find(name).value_or(""); }
  std::optional<std::uint32_t> count(std::string_view name) const;
  /// All values given, split at commas.
  Words list(std::string_view name) const;
  /// Which of these options was given last, or empty.
  std::string last_of(std::initializer_list<std::string_view> names) const;

  /// The words that are no options.
  const Words& rest() const { return rest_; }

 private:
  std::vector<std::pair<std::string, std::string>> given_;
  Words rest_;
};

/// The parts between commas that are not empty.
Words comma_list(std::string_view text);

}  // namespace gridq::slurm_commands
