// The files that describe a batch. Each reader takes the text, and the name to blame in an error.
#pragma once

#include "planner/formats/batch/agenda.hpp"

namespace gridq::batch {

struct TaskTable {
  /// Chains are not yet linked.
  std::vector<Entry> rows;
  /// By row: its `step` and `after` cells.
  std::vector<std::optional<double>> steps;
  std::vector<std::string> afters;
  /// Those that have a column of times.
  std::vector<Node> nodes;
  std::vector<std::string> unknown_columns;
};

TaskTable read_task_table(std::string text, const std::string& source);
/// Puts each chain's tasks in their order, and sets `after`.
std::vector<Entry> link_chains(TaskTable table);

std::vector<Node> read_node_table(std::string text, const std::string& source);
/// Such as "a,b=2.5".
std::vector<Node> parse_nodes(std::string_view list);
std::vector<double> parse_speeds(std::string_view list);

/// PNML, or the XML of CPN Tools.
Net read_net(std::string text, const std::string& source);
/// A chain for each token that starts a process, and a slot for each token of a resource.
Agenda agenda_of(const Net& net);
/// Gives a net's tasks the times and commands of the rows with their names.
void fill_in(std::vector<Entry>& entries, const std::vector<Entry>& rows);

}  // namespace gridq::batch
