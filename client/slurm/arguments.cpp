#include "client/slurm/arguments.hpp"

#include <fmt/format.h>
#include <getopt.h>

#include <algorithm>

#include "base/errors.hpp"
#include "base/strings.hpp"

namespace gridq::slurm_commands {
namespace {

constexpr int first_long_code = 256;

struct GetoptTables {
  GetoptTables(std::span<const Option> options, Arguments::Flags flags)
      : letters(flags == Arguments::Flags::anywhere ? ":" : "+:") {
    names.reserve(options.size());
    for (const Option& one : options) {
      const std::string& name = names.emplace_back(one.name.substr(0, one.name.find(':')));
      const std::string_view colons = one.name.substr(name.size());
      const int code =
          one.letter != 0 ? one.letter : first_long_code + static_cast<int>(longs.size());
      longs.push_back({name.c_str(), static_cast<int>(colons.size()), nullptr, code});
      if (one.letter != 0) {
        letters += one.letter + std::string{colons == ":" ? ":" : ""};
      }
    }
    longs.push_back({});
  }

  Words names;
  std::vector<option> longs;
  std::string letters;
};

}  // namespace

Words comma_list(std::string_view text) {
  Words parts;
  for (const std::string_view part : split(text, ',')) {
    if (!trim(part).empty()) {
      parts.emplace_back(trim(part));
    }
  }
  return parts;
}

Arguments::Arguments(std::span<const Option> options, const Words& given, Flags flags) {
  const GetoptTables tables{options, flags};
  Words words{"gridq"};
  words.insert(words.end(), given.begin(), given.end());
  std::vector<char*> argv;
  for (std::string& word : words) {
    argv.push_back(word.data());
  }
  const auto argc = static_cast<int>(argv.size());
  argv.push_back(nullptr);
  optind = 0;  // It starts afresh.
  for (int code = 0; (code = ::getopt_long(argc, argv.data(), tables.letters.c_str(),
                                           tables.longs.data(), nullptr)) != -1;) {
    if (code == '?' || code == ':') {
      const std::string word = code == '?' && optopt > 0 && optopt < first_long_code
                                   ? std::string{'-', static_cast<char>(optopt)}
                                   : argv[optind - 1];
      throw InputError(fmt::format("option '{}' {}", printable(word),
                                   code == ':' ? "requires a value" : "is unknown or ambiguous"));
    }
    const auto index = std::ranges::find(tables.longs, code, &option::val) - tables.longs.begin();
    if (const std::string_view refusal = options[index].refusal; !refusal.empty()) {
      throw InputError(Origin{"--" + tables.names[index]}, refusal);
    }
    set(tables.names[index], optarg != nullptr ? optarg : "");
  }
  rest_.assign(argv.begin() + optind, argv.end() - 1);
}

void Arguments::set(std::string name, std::string value) {
  given_.emplace_back(std::move(name), std::move(value));
}

void Arguments::append(const Arguments& later) {
  given_.insert(given_.end(), later.given_.begin(), later.given_.end());
}

std::optional<std::string> Arguments::find(std::string_view name) const {
  const auto last = std::find_if(given_.rbegin(), given_.rend(),
                                 [&](const auto& given) { return given.first == name; });
  return last == given_.rend() ? std::nullopt : std::optional{last->second};
}

std::optional<std::uint32_t> Arguments::count(std::string_view name) const {
  const std::optional<std::string> text = find(name);
  const auto number = parse_number<std::uint32_t>(text.value_or(""));
  if (text && number.value_or(0) == 0) {
    throw InputError(Origin{fmt::format("--{}", name)},
                     fmt::format(R"("{}" is no positive whole number)", printable(*text)));
  }
  return number;
}

Words Arguments::list(std::string_view name) const {
  Words all;
  for (const auto& [given, value] : given_) {
    if (given == name) {
      std::ranges::move(comma_list(value), std::back_inserter(all));
    }
  }
  return all;
}

std::string Arguments::last_of(std::initializer_list<std::string_view> names) const {
  const auto last = std::find_if(given_.rbegin(), given_.rend(), [&](const auto& given) {
    return std::ranges::count(names, given.first) > 0;
  });
  return last == given_.rend() ? "" : last->first;
}

}  // namespace gridq::slurm_commands
