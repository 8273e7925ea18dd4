#include "client/batch/times.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/units.hpp"
#include "base/words.hpp"

namespace gridq::batch {
namespace {

/// `forever` if it may not run there.
std::optional<Duration> stated_time(const Entry& entry, const Slot& slot) {
  const auto way = std::ranges::find_if(entry.ways, [&](const Way& one) {
    return one.resource == slot.resource && (one.token.empty() || one.token == slot.node);
  });
  if ((!entry.ways.empty() && way == entry.ways.end()) ||
      (!entry.nodes.empty() && std::ranges::count(entry.nodes, slot.node) == 0)) {
    return forever;
  }
  if (const auto own = entry.time_on.find(slot.node); own != entry.time_on.end()) {
    return own->second;
  }
  if (entry.time) {
    return *entry.time / slot.speed;
  }
  if (way != entry.ways.end() && way->time > Duration{}) {
    return way->time / slot.speed;
  }
  return entry.time_on.empty() ? std::nullopt : std::optional{forever};
}

bool lacks_time(const Entry& entry, const Agenda& agenda) {
  return std::ranges::any_of(agenda.slots,
                             [&](const Slot& slot) { return !stated_time(entry, slot); });
}

void check_nodes_named(const Entry& entry, const std::vector<std::string>& nodes) {
  for (const std::string& name : entry.nodes) {
    if (std::ranges::count(nodes, name) == 0) {
      throw InputError(entry.origin, fmt::format("nodes: unknown node {}; {}", quote(name),
                                                 suggest(name, nodes)));
    }
  }
}

void require_a_slot(const Agenda& agenda, TaskIndex task, std::string_view problem) {
  if (agenda.batch.tasks[task].fastest() == forever) {
    const Entry& entry = agenda.entries[task];
    throw InputError(entry.origin, fmt::format("task {} {}", quote(entry.id), problem));
  }
}

/// Marks a time that is still to be guessed.
constexpr Duration unknown{-1};

/// With the mean of the known times, at speed 1.
void guess_the_rest(Agenda& agenda) {
  Duration total;
  double known = 0;
  for (const Task& task : agenda.batch.tasks) {
    for (SlotIndex slot = 0; slot < agenda.slots.size(); ++slot) {
      if (task.fits(slot) && task.times[slot] != unknown) {
        total += task.times[slot] * agenda.slots[slot].speed;
        ++known;
      }
    }
  }
  const Duration guess = known > 0 ? total / known : Duration{1};
  std::size_t guessed = 0;
  for (Task& task : agenda.batch.tasks) {
    guessed += task.fastest() == unknown ? 1U : 0U;
    for (SlotIndex slot = 0; slot < agenda.slots.size(); ++slot) {
      Duration& time = task.times[slot];
      time = time == unknown ? guess / agenda.slots[slot].speed : time;
      time = time == forever ? time : std::clamp(time, shortest_time, longest_time);
    }
  }
  if (guessed > 0) {
    fmt::print(
        stderr,
        "gridq: {} of {} tasks have no stated time and no history; each is taken to need {}\n",
        guessed, agenda.entries.size(), gridq::to_text(guess));
  }
}

void predict_the_unknown(Agenda& agenda, GridView& grid) {
  std::vector<TaskIndex> tasks;
  std::vector<GridView::Prospect> prospects;
  for (TaskIndex task = 0; task < agenda.entries.size(); ++task) {
    if (agenda.batch.tasks[task].fastest() == unknown) {
      tasks.push_back(task);
      prospects.push_back(grid.prospect_of(agenda.entries[task]));
    }
  }
  if (tasks.empty()) {
    return;
  }
  try {
    grid.recall(prospects);
  } catch (const std::runtime_error& error) {
    fmt::print(stderr, "gridq: cannot read the grid's history: {}\n", error.what());
  }
  std::size_t predicted = 0;
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    Task& task = agenda.batch.tasks[tasks[i]];
    for (SlotIndex slot = 0; slot < agenda.slots.size(); ++slot) {
      if (task.times[slot] == unknown) {
        task.times[slot] = grid.predict(prospects[i], agenda.slots[slot].node).value_or(unknown);
      }
    }
    predicted += task.fastest() != unknown ? 1U : 0U;
  }
  if (predicted > 0) {
    fmt::print(stderr, "gridq: the times of {} of {} tasks are predicted from the grid's history\n",
               predicted, agenda.entries.size());
  }
}

}  // namespace

bool lacks_times(const Agenda& agenda) {
  return std::ranges::any_of(agenda.entries,
                             [&](const Entry& entry) { return lacks_time(entry, agenda); });
}

void set_times(Agenda& agenda, GridView* grid) {
  const std::vector<std::string> nodes = agenda.nodes();
  agenda.batch = {agenda.slots.size()};
  for (const Entry& entry : agenda.entries) {
    check_nodes_named(entry, nodes);
    Task& task = agenda.batch.tasks.emplace_back(Task{.after = entry.after});
    for (const Slot& slot : agenda.slots) {
      task.times.push_back(stated_time(entry, slot).value_or(unknown));
    }
    require_a_slot(agenda, agenda.batch.tasks.size() - 1,
                   "has a time on none of the nodes that may run it");
  }
  if (grid != nullptr) {
    predict_the_unknown(agenda, *grid);
  }
  guess_the_rest(agenda);
}

void rule_out_misfits(Agenda& agenda, const GridView& grid) {
  for (TaskIndex task = 0; task < agenda.entries.size(); ++task) {
    const Entry& entry = agenda.entries[task];
    const GridView::Prospect prospect = grid.prospect_of(entry);
    for (SlotIndex slot = 0; slot < agenda.slots.size(); ++slot) {
      if (!grid.can_run(prospect, agenda.slots[slot].node)) {
        agenda.batch.tasks[task].times[slot] = forever;
      }
    }
    const Needs& needs = prospect.requirements.needs;
    require_a_slot(
        agenda, task,
        fmt::format(
            "fits none of its nodes: it needs {}{}{}{}", counted(needs.cpus, "core"),
            needs.memory > Bytes{} ? ", " + gridq::to_text(needs.memory) + " of memory" : "",
            entry.image.empty() ? "" : ", a container runtime",
            prospect.requirements.folder.empty() ? "" : " and this folder"));
  }
}

}  // namespace gridq::batch
