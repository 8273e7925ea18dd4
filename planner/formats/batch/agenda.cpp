#include "planner/formats/batch/agenda.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/units.hpp"
#include "base/words.hpp"

namespace gridq::batch {
namespace {

std::vector<std::string> numbered_if_repeated(std::vector<std::string> names) {
  std::map<std::string, std::size_t> uses;
  for (const std::string& name : names) {
    ++uses[name];
  }
  std::map<std::string, std::size_t> last_number;
  for (std::string& name : names) {
    if (uses.at(name) == 1) {
      continue;
    }
    std::string numbered;
    do {
      numbered = fmt::format("{}#{}", name, ++last_number[name]);
    } while (uses.contains(numbered));
    name = std::move(numbered);
  }
  return names;
}

}  // namespace

std::vector<std::string> Agenda::nodes() const {
  std::vector<std::string> names;
  std::set<std::string_view> seen;
  for (const Slot& slot : slots) {
    if (seen.insert(slot.node).second) {
      names.push_back(slot.node);
    }
  }
  return names;
}

std::vector<std::string> Agenda::slot_names() const {
  std::vector<std::string> names(slots.size());
  std::ranges::transform(slots, names.begin(), &Slot::node);
  return numbered_if_repeated(std::move(names));
}

Schedule Plan::by_task() const {
  Schedule bookings = schedule;
  std::ranges::sort(bookings, {}, &Booking::task);
  return bookings;
}

void assign_ids(std::vector<Entry>& entries) {
  std::vector<std::string> ids(entries.size());
  std::ranges::transform(entries, ids.begin(), [](const Entry& entry) {
    return entry.chain.empty() ? entry.name : entry.chain + '/' + entry.name;
  });
  ids = numbered_if_repeated(std::move(ids));
  for (TaskIndex task = 0; task < entries.size(); ++task) {
    entries[task].id = std::move(ids[task]);
  }
}

Duration parse_time(std::string_view text, std::string_view unit) {
  const bool bare = std::isfinite(parse_number<double>(trim(text)).value_or(forever.value()));
  const auto time = parse_quantity<Duration>(fmt::format("{}{}", trim(text), bare ? unit : ""));
  if (time > longest_time) {
    throw InputError(fmt::format("{} is above the limit of 1e9 seconds", quote(text)));
  }
  return time;
}

}  // namespace gridq::batch
