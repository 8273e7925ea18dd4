#include "cli/common/command_line.hpp"

#include <fmt/core.h>
#include <unistd.h>
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <filesystem>

#include "agents/errors.hpp"
#include "agents/text/strings.hpp"

namespace gridq::cli {
namespace {

void print_overview(std::FILE* stream, std::span<const Verb> verbs) {
  fmt::print(stream,
             "gridq runs commands on a mixed set of machines so that they meet their deadlines.\n\n"
             "Usage: gridq VERB [OPTIONS]\n\n");
  for (const Verb& verb : verbs) {
    fmt::print(stream, "  {:<9}{}\n", verb.name, verb.summary);
  }
  fmt::print(stream, "\n`gridq VERB --help` shows a verb's options and an example.\n");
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

[[noreturn]] void become_sibling(const Verb& verb, char** argv) {
  const auto program = std::filesystem::read_symlink("/proc/self/exe").parent_path() / verb.sibling;
  ::execv(program.c_str(), argv);
  throw InputError(fmt::format("`gridq {}` needs the program {}: {}", verb.name, program.string(),
                               std::strerror(errno)));
}

ExitCode run_verb(const Verb& verb, int argc, char** argv) {
  if (!verb.sibling.empty()) {
    become_sibling(verb, argv);
  }
  CLI::App app{std::string{verb.summary}, fmt::format("gridq {}", verb.name)};
  app.footer(fmt::format("Example:\n  {}", verb.example));
  Flags flags{app};
  const Action action = verb.declare(flags);
  try {
    app.parse(argc - 1, argv + 1);
  } catch (const CLI::Success& help) {
    app.exit(help);
    return ExitCode::success;
  } catch (const CLI::ParseError& error) {
    throw InputError(fmt::format("{}; see `gridq {} --help`", printable(error.what()), verb.name));
  }
  return action();
}

}  // namespace

void Flags::flag(const std::string& name, bool& target, const std::string& help) {
  app_.add_flag(name, target, help);
}

void Flags::option(const std::string& name, const std::string& placeholder, const std::string& help,
                   std::function<void(const std::string&)> read) {
  const auto read_and_blame = [name, read = std::move(read)](const CLI::results_t& words) {
    try {
      std::ranges::for_each(words, read);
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
  if (first.empty()) {
    print_overview(stderr, verbs);
    return static_cast<int>(ExitCode::bad_input);
  }
  if (first == "--help" || first == "-h" || first == "help") {
    print_overview(stdout, verbs);
    return 0;
  }
  if (first == "--version") {
    fmt::print("gridq {}\n", GRIDQ_VERSION);
    return 0;
  }
  std::optional<ExitCode> error_code;
  try {
    const Verb& verb = find_verb(verbs, first);
    error_code = verb.error_code;
    const ExitCode code = run_verb(verb, argc, argv);
    if (std::fflush(stdout) != 0) {
      throw std::system_error(errno, std::generic_category(), "cannot write the output");
    }
    return static_cast<int>(code);
  } catch (const std::exception& error) {
    fmt::print(stderr, "gridq: {}\n", error.what());
    const bool bad_input = dynamic_cast<const InputError*>(&error) != nullptr;
    return static_cast<int>(
        error_code.value_or(bad_input ? ExitCode::bad_input : ExitCode::failed));
  }
}

}  // namespace gridq::cli
