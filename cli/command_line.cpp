#include "cli/command_line.hpp"

#include <fmt/core.h>
#include <unistd.h>
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <filesystem>

#include "base/errors.hpp"
#include "base/strings.hpp"
#include "base/version.hpp"
#include "live/system/spawn.hpp"

namespace gridq::cli {
namespace {

constexpr std::string_view purpose =
    "gridq runs commands on a mixed set of machines so that they meet their deadlines.";

std::string in_plain_words(const std::filesystem::filesystem_error& error) {
  std::error_code deleted;
  if (error.code() == std::errc::no_such_file_or_directory && !error.path1().is_absolute() &&
      std::filesystem::current_path(deleted).empty()) {
    return "the working folder has been deleted; `cd` to one that exists";
  }
  return fmt::format("cannot use {}{}: {}", printable(error.path1().native()),
                     error.path2().empty() ? "" : " or " + printable(error.path2().native()),
                     error.code().message());
}

std::string listing(std::span<const Verb> verbs) {
  std::string text;
  for (const Verb& verb : verbs) {
    text += fmt::format("  {:<11} {}\n", verb.name, verb.summary);
  }
  return text;
}

bool asks_for_help(std::string_view word) {
  return word == "--help" || word == "-h" || word == "help";
}

/// For a command whose next word, `word`, is missing or asks for help.
ExitCode print_overview(std::string_view command, std::string_view summary,
                        std::span<const Verb> verbs, std::string_view word) {
  fmt::print(word.empty() ? stderr : stdout,
             "{0}\n\nUsage: {1} VERB [OPTIONS]\n\n{2}\n"
             "`{1} VERB --help` shows a verb's options and an example.\n",
             summary, command, listing(verbs));
  return word.empty() ? ExitCode::bad_input : ExitCode::success;
}

const Verb& find_verb(std::span<const Verb> verbs, std::string_view name) {
  if (const auto verb = std::ranges::find(verbs, name, &Verb::name); verb != verbs.end()) {
    return *verb;
  }
  std::vector<std::string> names;
  for (const Verb& verb : verbs) {
    names.emplace_back(verb.name);
  }
  throw InputError(fmt::format(R"(unknown verb "{}"; {})", printable(name), suggest(name, names)));
}

[[noreturn]] void become_sibling(const Verb& verb, const std::string& command, char** argv) {
  const auto program = live::gridq_program().parent_path() / verb.sibling;
  ::execv(program.c_str(), argv);
  const int error = errno;
  throw InputError(fmt::format(
      "`{}` needs the program {}: {}{}", command, program.string(), std::strerror(error),
      error == ENOENT ? R"(; install the package "gridq", since "gridq-worker" alone lacks it)"
                      : ""));
}

/// With ASCII's unit separator, since bash would take two tabs in a row for one.
void print_fact(std::string_view kind, std::string_view names, std::string_view placeholder,
                std::string_view text) {
  fmt::print("{}\x1f{}\x1f{}\x1f{}\n", kind, names, placeholder, text);
}

void describe_flags(const Verb& verb) {
  CLI::App app;
  app.set_help_flag();
  Flags flags{app};
  const Action owner_of_targets = verb.declare(flags);
  for (const CLI::Option* const option : app.get_options()) {
    print_fact(option->get_positional() ? "argument" : "flag", option->get_name(false, true),
               option->get_expected_max() == 0 ? "" : option->get_type_name(),
               option->get_description());
  }
}

/// Prints the verb that `words` lead to, a fact a line, for the man page and for bash completion.
void describe(const Verb& verb, const std::string& command, std::span<char*> words, char** argv) {
  if (!verb.sibling.empty()) {
    become_sibling(verb, command, argv);
  }
  const std::string_view next = words.empty() ? "" : words.front();
  if (const auto subverb = std::ranges::find(verb.subverbs, next, &Verb::name);
      subverb != verb.subverbs.end()) {
    describe(*subverb, fmt::format("{} {}", command, next), words.subspan(1), argv);
    return;
  }
  print_fact("command", "", "", command);
  print_fact("summary", "", "", verb.summary);
  print_fact("example", "", "", verb.example);
  for (const Verb& subverb : verb.subverbs) {
    print_fact("verb", subverb.name, "", subverb.summary);
  }
  if (verb.declare != nullptr) {
    describe_flags(verb);
  }
}

/// `words` starts with the verb's own name.
ExitCode parse_and_act(const Verb& verb, const std::string& command, std::span<char*> words) {
  CLI::App app{std::string{verb.summary}, command};
  app.footer(fmt::format("{}Example:\n  {}",
                         verb.subverbs.empty() ? "" : "Verbs:\n" + listing(verb.subverbs) + "\n",
                         verb.example));
  Flags flags{app};
  const Action action = verb.declare(flags);
  try {
    app.parse(static_cast<int>(words.size()), words.data());
  } catch (const CLI::Success& help) {
    app.exit(help);
    return ExitCode::success;
  } catch (const CLI::ParseError& error) {
    throw InputError(fmt::format("{}; see `{} --help`", printable(error.what()), command));
  }
  return action();
}

/// `words` is the part of `argv` from the verb's own name on.
ExitCode run_verb(const Verb& verb, std::string_view parent, std::span<char*> words, char** argv) {
  const std::string command = fmt::format("{} {}", parent, verb.name);
  if (!verb.sibling.empty()) {
    become_sibling(verb, command, argv);
  }
  const std::string_view next = words.size() > 1 ? words[1] : "";
  if (verb.declare != nullptr &&
      std::ranges::find(verb.subverbs, next, &Verb::name) == verb.subverbs.end()) {
    return parse_and_act(verb, command, words);
  }
  if (next.empty() || asks_for_help(next)) {
    const std::string summary =
        verb.example.empty() ? std::string{verb.summary}
                             : fmt::format("{}\n\nExample:\n  {}", verb.summary, verb.example);
    return print_overview(command, summary, verb.subverbs, next);
  }
  return run_verb(find_verb(verb.subverbs, next), command, words.subspan(1), argv);
}

}  // namespace

void Flags::read(const Origin& origin, const std::vector<std::string>& words,
                 const std::function<void(Flags&)>& declare) {
  CLI::App app;
  app.set_help_flag();
  Flags flags{app};
  declare(flags);
  try {
    app.parse(std::vector<std::string>{words.rbegin(), words.rend()});
  } catch (const CLI::ParseError& error) {
    throw InputError(origin, printable(error.what()));
  } catch (const InputError& error) {
    throw InputError(origin, error.what());
  }
}

void Flags::flag(const std::string& name, bool& target, const std::string& help) {
  app_.add_flag(name, target, help);
}

void Flags::option(const std::string& name, const std::string& placeholder, const std::string& help,
                   std::function<void(const std::string&)> read) {
  const auto read_and_blame = [&app = app_, name,
                               read = std::move(read)](const CLI::results_t& /*reduced*/) {
    try {
      // As typed, since CLI11 2.4 takes a lone "{}" for an empty list.
      std::ranges::for_each(app.get_option(name)->results(), read);
    } catch (const InputError& error) {
      throw InputError(Origin{name}, error.what());
    }
    return true;
  };
  app_.add_option(name, read_and_blame, help)->type_name(placeholder);
}

void Flags::option(const std::string& name, const std::string& placeholder, std::string& target,
                   const std::string& help) {
  option(name, placeholder, help, [&target](const std::string& text) { target = text; });
}

void Flags::option(const std::string& name, const std::string& placeholder,
                   std::vector<std::string>& target, const std::string& help) {
  option(name, placeholder, help, [&target](const std::string& text) { target.push_back(text); });
  CLI::Option& added = *app_.get_option(name);
  added.multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  if (!added.get_positional()) {
    return;
  }
  // CLI11 would split a word such as "[a,b]", so the positional only shows in the help, and the
  // words come from what the parser leaves over.
  added.expected(0, 1)->allow_extra_args(false);
  app_.allow_extras()->callback([&app = app_, &target] {
    bool flags_ended = false;
    for (const std::string& word : app.remaining()) {
      if (!flags_ended && word != "--" && word.starts_with('-')) {
        throw CLI::ExtrasError{{word}};
      }
      if (flags_ended || word != "--") {
        target.push_back(word);
      }
      flags_ended = flags_ended || word == "--" || app.get_prefix_command();
    }
  });
}

void Flags::require(const std::string& name) { app_.get_option(name)->required(); }

void Flags::stop_at_positional() { app_.prefix_command(); }

std::uint64_t Flags::read_integer(const std::string& text, std::uint64_t least,
                                  std::uint64_t most) {
  const auto number = parse_number<std::uint64_t>(trim(text));
  if (!number || *number < least || *number > most) {
    throw InputError(
        fmt::format(R"("{}" is not a whole number from {} to {})", printable(text), least, most));
  }
  return *number;
}

int run_program(std::span<const Verb> verbs, int argc, char** argv) {
  // A parent may have ignored it, and `gridq jobs | head` should end quietly.
  std::signal(SIGPIPE, SIG_DFL);
  const std::string_view first = argc > 1 ? argv[1] : "";
  if (first.empty() || asks_for_help(first)) {
    return static_cast<int>(print_overview("gridq", purpose, verbs, first));
  }
  if (first == "--version") {
    fmt::print("gridq {}\n", gridq::version());
    return 0;
  }
  std::optional<ExitCode> error_code;
  try {
    if (first == "--describe") {
      describe({.summary = purpose, .subverbs = {verbs.begin(), verbs.end()}}, "gridq",
               {argv + 2, argv + argc}, argv);
      return 0;
    }
    const Verb& verb = find_verb(verbs, first);
    error_code = verb.error_code;
    const ExitCode code = run_verb(verb, "gridq", {argv + 1, argv + argc}, argv);
    if (std::fflush(stdout) != 0) {
      throw std::system_error(errno, std::generic_category(), "cannot write the output");
    }
    return static_cast<int>(code);
  } catch (const std::filesystem::filesystem_error& error) {
    fmt::print(stderr, "gridq: {}\n", in_plain_words(error));
    return static_cast<int>(error_code.value_or(ExitCode::failed));
  } catch (const std::exception& error) {
    fmt::print(stderr, "gridq: {}\n", error.what());
    const bool bad_input = dynamic_cast<const InputError*>(&error) != nullptr;
    return static_cast<int>(
        error_code.value_or(bad_input ? ExitCode::bad_input : ExitCode::failed));
  }
}

}  // namespace gridq::cli
