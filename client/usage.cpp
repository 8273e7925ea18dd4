#include "client/usage.hpp"

#include <fmt/format.h>

#include "base/strings.hpp"
#include "base/table_reader.hpp"
#include "base/text_table.hpp"
#include "base/units.hpp"

namespace gridq {
namespace {

const std::string& group_of(const HistoryRecord& record, std::string_view by) {
  if (by == "user") {
    return record.user;
  }
  return by == "program" ? record.name : record.resource;
}

std::string size_or_blank(const nlohmann::ordered_json& bytes) {
  return bytes.is_null() ? "" : to_text(Bytes{bytes.get<std::uint64_t>()});
}

}  // namespace

std::vector<std::string> parse_grouping(const std::vector<std::string>& lists) {
  const std::vector<std::string> known{"user", "program", "machine"};
  std::vector<std::string> by;
  for (const std::string& list : lists) {
    for (std::string_view word : split(list, ',')) {
      word = word == "name" ? "program" : word;
      word = word == "resource" ? "machine" : word;
      if (std::ranges::count(known, word) == 0) {
        throw InputError(Origin{"--by"}, fmt::format(R"(unknown word "{}"; {})", printable(word),
                                                     suggest(word, known)));
      }
      if (std::ranges::count(by, word) == 0) {
        by.emplace_back(word);
      }
    }
  }
  return by.empty() ? std::vector{known.front()} : by;
}

void UsageReport::add(const HistoryRecord& record, bool cut_short) {
  const Usage& usage = record.usage;
  const double end = record.submitted + std::max(record.response, usage.wall).value();
  const double length = (usage.wall + usage.paused).value();
  const double inside = std::min(end, query_.until) - std::max(end - length, query_.since);
  const bool ends_inside = end >= query_.since && end <= query_.until;
  if ((inside <= 0 && !ends_inside) || (!query_.user.empty() && record.user != query_.user)) {
    return;
  }

  std::vector<std::string> group;
  group.reserve(query_.by.size());
  for (const std::string& by : query_.by) {
    group.push_back(group_of(record, by));
  }
  Sums& sums = groups_[group];
  const bool is_whole = ends_inside && end - length >= query_.since;
  const double per_hour = (is_whole ? 1 : inside / length) / 3600;
  const double hours = usage.wall.value() * per_hour;
  sums.core_hours += record.needs.cpus * hours;
  sums.cost += record.cost * per_hour * 3600;
  sums.cpu_hours += usage.cpu.value() * per_hour;
  sums.gpu_hours += record.needs.gpu_amount() * length * per_hour;  // It keeps them while paused.
  sums.peak_memory = std::max(sums.peak_memory, usage.peak_memory);
  if (record.needs.memory > Bytes{} && usage.peak_memory > Bytes{}) {
    sums.memory_hours += hours;
    sums.memory_asked += record.needs.memory.real() * hours;
    sums.memory_used += usage.peak_memory.real() * hours;
  }

  const bool is_judged =
      !cut_short || record.state == TaskState::failed || record.state == TaskState::expired;
  if (ends_inside && is_judged) {
    const bool completed = record.state == TaskState::completed;
    ++sums.tasks;
    sums.failed += completed ? 0 : 1;
    sums.deadlines += record.deadline < forever ? 1 : 0;
    sums.deadlines_met +=
        record.deadline < forever && completed && record.response <= record.deadline ? 1 : 0;
  }
}

void UsageReport::add_all(Client& client) {
  for (const bool cut_short : {false, true}) {
    QueryHistory query{.cut_short = cut_short};
    for (bool more = true; more;) {
      const auto page = client.ask<HistoryPage>(query);
      for (const HistoryRecord& record : page.records) {
        add(record, cut_short);
      }
      query.after = page.last;
      more = page.more;
    }
  }
}

nlohmann::ordered_json UsageReport::figures_of(const Sums& sums) {
  const auto mean_size = [&](double sum) {
    return sums.memory_hours > 0 ? nlohmann::ordered_json(static_cast<std::uint64_t>(
                                       std::round(sum / sums.memory_hours)))
                                 : nlohmann::ordered_json{};
  };
  return {{"tasks", sums.tasks},
          {"failed", sums.failed},
          {"core_hours", sums.core_hours},
          {"cpu_hours", sums.cpu_hours},
          {"gpu_hours", sums.gpu_hours},
          {"memory_asked", mean_size(sums.memory_asked)},
          {"memory_used", mean_size(sums.memory_used)},
          {"peak_memory", sums.peak_memory.value()},
          {"deadlines", sums.deadlines},
          {"deadlines_met", sums.deadlines_met},
          {"cost", sums.cost}};
}

nlohmann::ordered_json UsageReport::json() const {
  std::multimap<double, nlohmann::ordered_json, std::greater<>> sorted;
  for (const auto& [group, sums] : groups_) {
    nlohmann::ordered_json row;
    for (std::size_t i = 0; i < group.size(); ++i) {
      row[query_.by[i]] = valid_utf8(group[i]);
    }
    row.update(figures_of(sums));
    sorted.emplace(sums.core_hours, std::move(row));
  }
  auto rows = nlohmann::ordered_json::array();
  for (auto& [hours, row] : sorted) {
    rows.push_back(std::move(row));
  }
  return rows;
}

std::string UsageReport::csv() const {
  std::vector<std::string> headings = query_.by;
  const nlohmann::ordered_json figures = figures_of({});
  for (const auto& figure : figures.items()) {
    headings.push_back(figure.key());
  }
  std::string text = fmt::format("{}\n", fmt::join(headings, ","));
  for (const auto& row : json()) {
    std::vector<std::string> cells;
    for (const auto& cell : row) {
      if (cell.is_string()) {
        cells.push_back(csv_cell(cell.get<std::string>()));
      } else if (cell.is_number_float()) {
        cells.push_back(fmt::format("{:.8f}", cell.get<double>()));
      } else {
        cells.push_back(cell.is_null() ? "" : cell.dump());
      }
    }
    text += fmt::format("{}\n", fmt::join(cells, ","));
  }
  return text;
}

std::string UsageReport::text() const {
  std::vector<std::string> headings = query_.by;
  headings.insert(headings.end(), {">tasks", ">failed", ">core-hours", ">GPU-hours",
                                   ">memory asked", ">used", ">deadlines met"});
  const bool has_costs =
      std::ranges::any_of(groups_, [](const auto& group) { return group.second.cost > 0; });
  if (has_costs) {
    headings.emplace_back(">cost");
  }
  TextTable table{headings};
  for (const auto& row : json()) {
    std::vector<std::string> cells;
    cells.reserve(headings.size());
    for (const std::string& by : query_.by) {
      cells.push_back(row[by]);
    }
    const auto hours = [&](const char* key) {
      const double amount = row[key];
      return fmt::format("{:.{}f}", amount, amount > 0 && amount < 0.1 ? 4 : 2);
    };
    cells.insert(
        cells.end(),
        {row["tasks"].dump(), row["failed"].dump(), hours("core_hours"), hours("gpu_hours"),
         size_or_blank(row["memory_asked"]), size_or_blank(row["memory_used"]),
         row["deadlines"] == 0 ? ""
                               : row["deadlines_met"].dump() + " of " + row["deadlines"].dump()});
    if (has_costs) {
      cells.push_back(money_text(row["cost"]));
    }
    table.add(std::move(cells));
  }
  return table.text();
}

}  // namespace gridq
