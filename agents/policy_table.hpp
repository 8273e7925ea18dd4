// Policies by name. `main` builds the tables and passes them in; nothing registers itself.
#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/errors.hpp"

namespace gridq {

template <class Policy, class Context>
struct PolicyTable {
  struct Entry {
    std::string name;
    std::function<std::unique_ptr<Policy>(const Context&)> make;
  };

  std::vector<Entry> entries;

  std::vector<std::string> names() const {
    std::vector<std::string> names(entries.size());
    std::ranges::transform(entries, names.begin(), &Entry::name);
    return names;
  }

  /// The config was checked against `names`.
  std::unique_ptr<Policy> make(const std::string& name, const Context& context) const {
    const auto entry = std::ranges::find(entries, name, &Entry::name);
    GRIDQ_CHECK(entry != entries.end());
    return entry->make(context);
  }
};

}  // namespace gridq
