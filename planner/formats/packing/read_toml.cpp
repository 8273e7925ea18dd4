#include <fmt/core.h>

#include <algorithm>

#include "base/strings.hpp"
#include "base/toml.hpp"
#include "planner/formats/packing/readers.hpp"

namespace gridq::packing {
namespace {

struct Entry {
  std::string key;
  const toml::node* value;
};

class TomlReader {
 public:
  explicit TomlReader(std::string source) : source_(std::move(source)) {}

  Draft read(const toml::table& file) {
    for (const Entry& entry : entries_of({"", &file})) {
      read_section(entry);
    }
    // A limit may name an application further down.
    for (const auto& [app, limit] : limits_) {
      const AppIndex other =
          blaming(limit, [&, &key = limit.key] { return draft_.app_names.at(key); });
      draft_.problem.apps[app].limits.push_back({other, count_of(limit)});
    }
    return std::move(draft_);
  }

 private:
  void read_section(const Entry& section) {
    if (section.key == "app") {
      std::ranges::for_each(entries_of(section), [&](const Entry& app) { read_app(app); });
    } else if (section.key == "node") {
      std::ranges::for_each(entries_of(section), [&](const Entry& node) { read_node(node); });
    } else if (section.key == "capacity") {
      draft_.new_node = Profile{origin_of(section)};
      for (const Entry& entry : entries_of(section)) {
        read_amount(entry, *draft_.new_node);
      }
    } else if (section.key != "version") {
      throw error(section,
                  "unknown key; " + suggest(section.key, {"version", "capacity", "app", "node"}));
    } else if (count_of(section) != 1) {
      throw error(section, "this gridq reads version 1");
    }
  }

  void read_app(const Entry& app) {
    const auto index = static_cast<AppIndex>(draft_.demands.size());
    Profile demand{origin_of(app)};
    Count replicas = 1;
    for (const Entry& entry : entries_of(app)) {
      if (entry.key == "replicas") {
        replicas = count_of(entry);
      } else if (entry.key == "max_per_node") {
        limits_.emplace_back(index, Entry{app.key, entry.value});
      } else if (entry.key == "limits") {
        for (const Entry& limit : entries_of(entry)) {
          limits_.emplace_back(index, limit);
        }
      } else {
        read_amount(entry, demand);
        if (std::ranges::count(draft_.resources, resource_key(entry.key)) == 0) {
          draft_.resources.push_back(resource_key(entry.key));
        }
      }
    }
    draft_.add_app(app.key, replicas, std::move(demand));
  }

  void read_node(const Entry& node) {
    Profile capacity{origin_of(node)};
    std::optional<Count> count;
    for (const Entry& entry : entries_of(node)) {
      if (entry.key == "count") {
        count = count_of(entry);
      } else {
        read_amount(entry, capacity);
      }
    }
    draft_.add_nodes(node.key, count, capacity);
  }

  void read_amount(const Entry& entry, Profile& profile) const {
    Series& series = profile.amounts[resource_key(entry.key)];
    if (!series.values.empty()) {
      throw error(entry, "another key gives this resource too; keep one");
    }
    blaming(entry, [&] {
      const toml::array* steps = entry.value->as_array();
      if (steps == nullptr || steps->empty()) {
        series.append(text_of(*entry.value));
        return;
      }
      for (const toml::node& step : *steps) {
        series.append(text_of(step));
      }
    });
  }

  Count count_of(const Entry& entry) const {
    return blaming(entry, [&] { return parse_count(text_of(*entry.value)); });
  }

  static std::string text_of(const toml::node& value) {
    if (value.is_integer()) {
      return std::to_string(value.as_integer()->get());
    }
    if (value.is_floating_point()) {
      return fmt::format("{}", value.as_floating_point()->get());
    }
    if (!value.is_string()) {
      throw InputError(
          R"(expected a number or an amount such as "4GiB"; the only other keys are replicas, max_per_node, limits and count)");
    }
    return value.as_string()->get();
  }

  /// In the file's order, which toml++ does not keep.
  std::vector<Entry> entries_of(const Entry& table) const {
    if (!table.value->is_table()) {
      throw error(table, "expected a table, such as [app.web] or limits = { db = 0 }");
    }
    std::vector<Entry> entries;
    for (const auto& [key, value] : *table.value->as_table()) {
      entries.push_back({std::string{key.str()}, &value});
    }
    std::ranges::stable_sort(entries, {}, [](const Entry& entry) {
      return std::pair{entry.value->source().begin.line, entry.value->source().begin.column};
    });
    return entries;
  }

  template <class Read>
  std::invoke_result_t<Read> blaming(const Entry& entry, Read read) const {
    try {
      return read();
    } catch (const InputError& cause) {
      throw error(entry, cause.what());
    }
  }

  Origin origin_of(const Entry& entry) const { return {source_, entry.value->source().begin.line}; }

  InputError error(const Entry& entry, std::string_view problem) const {
    return {origin_of(entry), fmt::format("{}: {}", printable(entry.key), problem)};
  }

  std::string source_;
  Draft draft_;
  std::vector<std::pair<AppIndex, Entry>> limits_;
};

}  // namespace

Draft read_toml(std::string text, const std::string& source) {
  return TomlReader{source}.read(parse_toml(std::move(text), source));
}

}  // namespace gridq::packing
