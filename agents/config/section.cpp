#include "agents/config/section.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "base/strings.hpp"
#include "base/toml.hpp"

namespace gridq {
namespace {

constexpr std::string_view override_flag = "--set";

/// `[[workload]]` and its like are chosen by their `name`, or by position counted from 1.
toml::table* listed_table(toml::array& tables, std::string_view which) {
  for (std::size_t i = 0; i < tables.size(); ++i) {
    toml::table* table = tables[i].as_table();
    if (table != nullptr &&
        ((*table)["name"] == which || parse_number<std::size_t>(which) == i + 1)) {
      return table;
    }
  }
  return nullptr;
}

void assign(toml::table& table, std::string_view key, std::string_view value) {
  table.erase(key);
  try {
    // Copied, not moved, so that it has no line and errors blame the flag.
    const toml::table parsed = toml::parse(fmt::format("value = {}", value));
    parsed["value"].visit([&](const auto& node) { table.insert(key, node); });
  } catch (const toml::parse_error&) {
    table.insert(key, std::string{value});  // On a command line, 100MIPS needs no quotes.
  }
}

/// A misspelt name must not quietly add a resource or a class.
void require_member(const toml::table& table, std::string_view kind, std::string_view name,
                    const Origin& origin) {
  if (table.contains(name)) {
    return;
  }
  std::vector<std::string> names;
  for (const auto& [key, member] : table) {
    names.emplace_back(key.str());
  }
  throw InputError(origin, fmt::format(R"(unknown {} "{}"; {})", printable(kind), printable(name),
                                       suggest(name, names)));
}

void apply_override(toml::table& root, std::string_view setting) {
  const Origin origin{fmt::format("{} {}", override_flag, printable(setting))};
  check_key_depth(setting, origin);
  const std::size_t equals = setting.find('=');
  if (equals == std::string_view::npos) {
    throw InputError(origin, "write KEY=VALUE, like resource.gr1.speed=100MIPS");
  }
  const std::vector<std::string_view> keys = split(trim(setting.substr(0, equals)), '.');
  toml::table* table = &root;
  for (std::size_t depth = 0; depth + 1 < keys.size(); ++depth) {
    if (depth == 1 && keys[0] != "policy") {
      require_member(*table, keys[0], keys[1], origin);
    }
    toml::node& node = table->emplace<toml::table>(keys[depth]).first->second;
    const bool listed = node.is_array() && depth + 2 < keys.size();
    table = listed ? listed_table(*node.as_array(), keys[++depth]) : node.as_table();
    if (table == nullptr) {
      throw InputError(origin,
                       fmt::format(R"("{}" names no table; pick one of several by its name )"
                                   "or position, like workload.1.rate=2/s",
                                   printable(keys[depth])));
    }
  }
  assign(*table, keys.back(), trim(setting.substr(equals + 1)));
}

}  // namespace

struct Section::Place {
  std::shared_ptr<const toml::table> document;
  const toml::table* table = nullptr;
  std::string file;
  std::string prefix;
  std::string name;

  const toml::node* find(std::string_view key) const { return table->get(key); }

  Section child(const toml::table& inner, std::string_view dotted, std::string_view last) const {
    return Section{std::make_shared<Place>(
        Place{document, &inner, file, fmt::format("{}{}.", prefix, dotted), std::string{last}})};
  }
};

Section Section::parse(std::string text, const std::string& file,
                       const std::vector<std::string>& overrides) {
  auto document = std::make_shared<toml::table>(parse_toml(std::move(text), file));
  for (const std::string& setting : overrides) {
    apply_override(*document, setting);
  }
  return Section{std::make_shared<Place>(Place{document, document.get(), file})};
}

std::string Section::to_toml() const {
  // The order of named tables matters, and the library would sort them.
  toml::table rest = *place_->table;
  std::vector<toml::table> parts;
  const auto is_named = [](const auto& member) { return member.second.is_table(); };
  for (const auto& [key, node] : *place_->table) {
    const toml::table* const group = node.as_table();
    if (group == nullptr || !std::all_of(group->begin(), group->end(), is_named)) {
      continue;
    }
    rest.erase(key);
    for (const Section& member : named_tables(key)) {
      toml::table keys = *member.place_->table;
      keys.is_inline(false);
      parts.push_back(toml::table{{key.str(), toml::table{{member.name(), std::move(keys)}}}});
    }
  }
  parts.insert(parts.begin(), std::move(rest));
  std::ostringstream text;
  for (const toml::table& part : parts) {
    text << toml::toml_formatter{part, toml::format_flags::allow_unicode_strings} << "\n\n";
  }
  return text.str();
}

void Section::allow(const std::vector<std::string>& keys) const {
  for (const auto& [key, value] : *place_->table) {
    if (std::ranges::find(keys, key.str()) == keys.end()) {
      refuse(key.str(), "unknown key; " + suggest(key.str(), keys));
    }
  }
}

const std::string& Section::name() const { return place_->name; }

Origin Section::origin() const { return {place_->file, place_->table->source().begin.line}; }

std::vector<std::string> Section::keys() const {
  std::vector<std::string> keys;
  for (const auto& [key, value] : *place_->table) {
    keys.emplace_back(key.str());
  }
  return keys;
}

bool Section::has(std::string_view key) const { return place_->find(key) != nullptr; }

bool Section::is_table(std::string_view key) const {
  return has(key) && place_->find(key)->is_table();
}

bool Section::is_list(std::string_view key) const {
  return has(key) && place_->find(key)->is_array();
}

void Section::require(std::string_view key, std::string_view example) const {
  if (!has(key)) {
    refuse(key, fmt::format("missing; add a line like {} = {}", key, example));
  }
}

void Section::refuse(std::string_view key, std::string_view problem) const {
  Origin at = origin();
  if (const toml::node* node = place_->find(key)) {
    at.line = node->source().begin.line;
    at.source = at.line == 0 ? override_flag : at.source;
  }
  throw InputError(at,
                   fmt::format("{}: {}", printable(place_->prefix + std::string{key}), problem));
}

std::optional<std::string> Section::text(std::string_view key) const {
  if (has(key) && !place_->find(key)->is_string()) {
    refuse(key, "must be text in quotes");
  }
  return (*place_->table)[key].value<std::string>();
}

std::optional<std::string> Section::one_of(std::string_view key,
                                           const std::vector<std::string>& choices) const {
  std::optional<std::string> word = text(key);
  if (word && std::ranges::find(choices, *word) == choices.end()) {
    refuse(key, fmt::format(R"(unknown name "{}"; {})", printable(*word), suggest(*word, choices)));
  }
  return word;
}

std::vector<std::string> Section::texts(std::string_view key) const {
  std::vector<std::string> words;
  if (!has(key)) {
    return words;
  }
  const toml::array* list = place_->find(key)->as_array();
  if (list == nullptr || (!list->empty() && !list->is_homogeneous<std::string>())) {
    refuse(key, R"(must be a list of texts, like ["a", "b"])");
  }
  for (const toml::node& word : *list) {
    words.push_back(word.as_string()->get());
  }
  return words;
}

std::optional<bool> Section::boolean(std::string_view key) const {
  if (has(key) && !place_->find(key)->is_boolean()) {
    refuse(key, "must be true or false, without quotes");
  }
  return (*place_->table)[key].value<bool>();
}

std::optional<double> Section::number(std::string_view key, double least, double most) const {
  const auto value = (*place_->table)[key].value<double>();
  const bool in_range = value && *value >= least && *value <= most;  // Never true of nan.
  if (has(key) && !in_range) {
    refuse(key, fmt::format("must be a number from {} to {}, without quotes", least, most));
  }
  return value;
}

std::optional<std::uint32_t> Section::count(std::string_view key, std::uint32_t least,
                                            std::uint32_t most) const {
  const auto value = (*place_->table)[key].value<std::uint32_t>();
  if (has(key) && (place_->find(key)->is_boolean() || !value || *value < least || *value > most)) {
    refuse(key, fmt::format("must be a whole number from {} to {}, without quotes", least, most));
  }
  return value;
}

std::optional<std::string> Section::scalar_text(std::string_view key,
                                                std::string_view example) const {
  const toml::node* node = place_->find(key);
  if (node != nullptr && node->is_number()) {
    return fmt::format("{}", node->value_or(0.0));  // To be refused for its missing unit.
  }
  if (node != nullptr && !node->is_string()) {
    refuse(key, fmt::format(R"(must be an amount like "{}")", example));
  }
  return text(key);
}

Section Section::table(std::string_view key) const {
  static const toml::table empty;
  if (has(key) && !is_table(key)) {
    refuse(key, fmt::format("must be a table; start it with [{}{}]", place_->prefix, key));
  }
  return place_->child(has(key) ? *place_->find(key)->as_table() : empty, key, key);
}

std::vector<Section> Section::named_tables(std::string_view key) const {
  const Section parent = table(key);
  std::vector<Section> tables;
  for (const auto& [name, node] : *parent.place_->table) {
    if (!node.is_table()) {
      parent.refuse(name.str(),
                    fmt::format("each {0} needs a name; start it with [{0}.NAME]", key));
    }
    tables.push_back(parent.table(name.str()));
  }
  std::ranges::stable_sort(tables, {}, [](const Section& table) { return table.origin().line; });
  return tables;
}

std::vector<Section> Section::listed_tables(std::string_view key) const {
  std::vector<Section> tables;
  if (!has(key)) {
    return tables;
  }
  if (!place_->find(key)->is_array_of_tables()) {
    refuse(key, fmt::format("start each one with [[{}]], in double brackets", key));
  }
  for (const toml::node& node : *place_->find(key)->as_array()) {
    tables.push_back(place_->child(*node.as_table(), key, key));
  }
  return tables;
}

}  // namespace gridq
