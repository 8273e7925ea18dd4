// Verbs and their flags. CLI11 does the parsing, behind this header because it is slow to compile.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/errors.hpp"
#include "base/typed_units.hpp"

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace gridq::cli {

enum class ExitCode : int {
  success = 0,
  failed = 1,
  bad_input = 2,
  cancelled = 3,
  /// An agent that its neighbour will not have. Starting it again does not help.
  refused = 78,
  timed_out = 124,
  /// `gridq run` passes on its command's code, so its own errors need one that commands avoid.
  run_error = 125,
  interrupted = 130,
};

/// Declares what a verb takes. A name without dashes is a positional argument.
/// Each target must outlive the parse, and keeps its value if the flag is absent.
class Flags {
 public:
  explicit Flags(CLI::App& app) : app_(app) {}

  /// Reads flags from elsewhere than the command line. An InputError names the origin.
  static void read(const Origin& origin, const std::vector<std::string>& words,
                   const std::function<void(Flags&)>& declare);

  void flag(const std::string& name, bool& target, const std::string& help);
  /// `read` gets the text given, and may throw an InputError.
  void option(const std::string& name, const std::string& placeholder, const std::string& help,
              std::function<void(const std::string&)> read);
  void option(const std::string& name, const std::string& placeholder, std::string& target,
              const std::string& help);
  /// A flag that may be repeated, or a positional that takes all the remaining words.
  void option(const std::string& name, const std::string& placeholder,
              std::vector<std::string>& target, const std::string& help);

  template <class Integer>
  void integer(const std::string& name, Integer& target, Integer least, Integer most,
               const std::string& help) {
    option(name, "N", help, [&target, least, most](const std::string& text) {
      target = static_cast<Integer>(read_integer(text, least, most));
    });
  }

  template <class Integer>
  void integer(const std::string& name, std::optional<Integer>& target, Integer least, Integer most,
               const std::string& help) {
    option(name, "N", help, [&target, least, most](const std::string& text) {
      target = static_cast<Integer>(read_integer(text, least, most));
    });
  }

  template <class Q>
  void quantity(const std::string& name, const std::string& placeholder, std::optional<Q>& target,
                const std::string& help) {
    option(name, placeholder, help,
           [&target](const std::string& text) { target = parse_typed<Q>(text); });
  }

  void require(const std::string& name);
  /// Everything from the first positional on belongs to it, dashes included.
  void stop_at_positional();

 private:
  static std::uint64_t read_integer(const std::string& text, std::uint64_t least,
                                    std::uint64_t most);

  CLI::App& app_;
};

using Action = std::function<ExitCode()>;

struct Verb {
  std::string_view name;
  std::string_view summary;
  std::string_view example;
  /// Declares the verb's flags, and returns what to do once they are read.
  Action (*declare)(Flags&) = nullptr;
  /// In place of `declare`: the program beside this one that has the verb.
  std::string_view sibling;
  /// In place of the usual codes for an error.
  std::optional<ExitCode> error_code;
  /// As `plan` is of `gridq batch plan`. If none of them is named, `declare` applies.
  std::vector<Verb> subverbs;
};

/// The whole of a `main`: runs the verb that the arguments name, and reports its errors.
int run_program(std::span<const Verb> verbs, int argc, char** argv);

}  // namespace gridq::cli
