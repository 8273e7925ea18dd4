#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/words.hpp"
#include "planner/formats/batch/readers.hpp"

namespace gridq::batch {
namespace {

void add_chains(const Net& net, const Process& process, bool shares_names,
                std::vector<Entry>& entries) {
  const Net::Place& start = net.places[process.start];
  for (std::size_t token = 0; token < start.tokens.size(); ++token) {
    std::string chain = start.tokens[token];
    if (chain.empty() || shares_names) {
      chain = start.tokens.size() == 1 ? start.name : fmt::format("{}-{}", start.name, token + 1);
    }
    std::optional<TaskIndex> after;
    for (const Step& step : process.steps) {
      const Net::Transition& transition = net.transitions[step.transition];
      entries.push_back({.origin = transition.origin,
                         .name = transition.name,
                         .chain = chain,
                         .after = after,
                         .command = transition.command,
                         .ways = step.ways});
      after = entries.size() - 1;
    }
  }
}

/// An empty cell leaves what the entry has.
void fill_in_from(Entry& entry, const Entry& row) {
  for (std::string Entry::*const text : {&Entry::command, &Entry::image, &Entry::kind}) {
    entry.*text = (row.*text).empty() ? entry.*text : row.*text;
  }
  for (const auto list : {&Entry::inputs, &Entry::outputs, &Entry::nodes}) {
    entry.*list = (row.*list).empty() ? entry.*list : row.*list;
  }
  entry.input_size = row.input_size ? row.input_size : entry.input_size;
  entry.time = row.time ? row.time : entry.time;
  entry.time_on = row.time_on.empty() ? entry.time_on : row.time_on;
}

}  // namespace

Agenda agenda_of(const Net& net) {
  const std::vector<Process> processes = find_processes(net, most_batch_tasks);
  // Tokens name the chains only where they tell them apart.
  std::map<std::string_view, std::size_t> uses;
  std::set<PlaceIndex> resources;
  for (const Process& process : processes) {
    for (const std::string& token : net.places[process.start].tokens) {
      ++uses[token];
    }
    for (const Step& step : process.steps) {
      for (const Way& way : step.ways) {
        resources.insert(way.resource);
      }
    }
  }
  Agenda agenda;
  for (const Process& process : processes) {
    const bool shares_names =
        std::ranges::any_of(net.places[process.start].tokens,
                            [&](const std::string& token) { return uses[token] > 1; });
    add_chains(net, process, shares_names, agenda.entries);
  }
  assign_ids(agenda.entries);
  for (const PlaceIndex place : resources) {
    for (const std::string& token : net.places[place].tokens) {
      agenda.slots.push_back({token.empty() ? net.places[place].name : token, 1, place});
    }
  }
  return agenda;
}

void fill_in(std::vector<Entry>& entries, const std::vector<Entry>& rows) {
  std::map<std::pair<std::string, std::string>, const Entry*> named;
  for (const Entry& row : rows) {
    if (!named.emplace(std::pair{row.chain, row.name}, &row).second) {
      throw InputError(row.origin, fmt::format("{} has a row above; keep one", quote(row.name)));
    }
  }
  std::set<const Entry*> used;
  for (Entry& entry : entries) {
    for (const std::string& chain : {std::string{}, entry.chain}) {
      if (const auto row = named.find({chain, entry.name}); row != named.end()) {
        used.insert(row->second);
        fill_in_from(entry, *row->second);
      }
    }
  }
  for (const Entry& row : rows) {
    if (!used.contains(&row)) {
      std::vector<std::string> names(entries.size());
      std::ranges::transform(entries, names.begin(), row.chain.empty() ? &Entry::name : &Entry::id);
      const std::string name = row.chain.empty() ? row.name : row.chain + '/' + row.name;
      throw InputError(
          row.origin, fmt::format("the net has no task {}; {}", quote(name), suggest(name, names)));
    }
  }
}

}  // namespace gridq::batch
