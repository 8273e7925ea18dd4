#include "client/history.hpp"

#include <fmt/chrono.h>
#include <nlohmann/json.hpp>

#include <unordered_map>

#include "base/files.hpp"
#include "base/strings.hpp"
#include "base/text_table.hpp"
#include "cli/grid_flags.hpp"
#include "cli/verbs.hpp"
#include "client/grid_choice.hpp"
#include "client/outcomes.hpp"
#include "history/csv.hpp"
#include "live/system/machine.hpp"

namespace gridq::cli {
namespace {

constexpr std::uint64_t rows_listed = 20;
constexpr std::size_t records_per_import = 2000;

struct HistoryOptions {
  GridChoice grid;
  QueryHistory query;
  std::string file;
  bool json = false;

  void declare_choice(Flags& flags, const std::string& usual_count) {
    flags.option("--name", "NAME", query.names, "Only jobs of this name");
    flags.integer<std::uint64_t>("--last", query.latest, 1, 1'000'000'000,
                                 fmt::format("Only the latest N ({})", usual_count));
    cli::declare(flags, grid);
  }
};

nlohmann::ordered_json history_json(const HistoryRecord& record) {
  const Usage& usage = record.usage;
  nlohmann::ordered_json loads = nlohmann::ordered_json::object();
  for (const auto& [resource, load] : record.loads) {
    loads[valid_utf8(resource)] = load;
  }
  std::vector<std::string> tags(record.tags.size());
  std::ranges::transform(record.tags, tags.begin(), valid_utf8);
  // An imported row may lack these.
  const auto if_known = [](const auto& value) {
    return value == std::decay_t<decltype(value)>{} ? nlohmann::ordered_json{}
                                                    : nlohmann::ordered_json(value);
  };
  return {{"id", if_known(history_id(record))},
          {"name", valid_utf8(record.name)},
          {"type", valid_utf8(record.type)},
          {"mean_cpu", mean_cpu(usage)},
          {"mean_memory", usage.mean_memory.value()},
          {"input_size", record.data_size.value()},
          {"run_time", usage.wall.value()},
          {"node_memory", record.node_memory.value()},
          {"node_processors", record.node_processors},
          {"node_cores", record.node_cores},
          {"resource", valid_utf8(record.resource)},
          {"class", valid_utf8(record.class_name)},
          {"state", to_text(record.state)},
          {"submitted", if_known(record.submitted)},
          {"deadline", record.deadline.value()},  // An infinity is printed as null.
          {"blocked", record.blocked.value()},
          {"response", if_known(record.response.value())},
          {"core_share", core_share(usage)},
          {"peak_memory", usage.peak_memory.value()},
          {"sent_size", record.sent_size.value()},
          {"output_size", record.output_size.value()},
          {"cpus", record.needs.cpus},
          {"requested_memory", record.needs.memory.value()},
          {"gpus", record.needs.gpus},
          {"tags", tags},
          {"placement", valid_utf8(record.placement)},
          {"loads", std::move(loads)},
          {"user", if_known(valid_utf8(record.user))},
          {"time_limit", record.time_limit.value()},
          {"after", record.after},
          {"no_pause", record.no_pause}};
}

void print_history_table(const std::vector<HistoryRecord>& records) {
  TextTable table{{"id", "user", "name", "type", "submitted", ">input", ">ran", ">cpu", ">memory",
                   "resource", "state"}};
  for (const HistoryRecord& record : records) {
    const auto submitted = static_cast<std::time_t>(record.submitted);
    table.add({history_id(record), record.user, record.name, record.type,
               submitted > 0 ? fmt::format("{:%m-%d %H:%M}", fmt::localtime(submitted)) : "",
               gridq::to_text(record.data_size), gridq::to_text(record.usage.wall),
               fmt::format("{:.0f}%", 100 * mean_cpu(record.usage)),
               gridq::to_text(record.usage.mean_memory), record.resource,
               fmt::format("{}{}", to_text(record.state),
                           record.response > record.deadline ? " late" : "")});
  }
  fmt::print("{}", table.text());
}

ExitCode list_history(HistoryOptions options) {
  const bool cut_short = !options.json && options.query.latest == 0;
  options.query.latest = cut_short ? rows_listed : options.query.latest;
  const auto records = fetch_history(*options.grid.connect(), options.query);
  if (options.json) {
    fmt::print("[");
    for (const HistoryRecord& record : records) {
      fmt::print("{}\n{}", &record == records.data() ? "" : ",", history_json(record).dump());
    }
    fmt::print("\n]\n");
    return ExitCode::success;
  }
  print_history_table(records);
  if (cut_short && records.size() >= rows_listed) {
    fmt::print(stderr, "These are the latest {}; --last N shows more.\n", records.size());
  }
  return ExitCode::success;
}

ExitCode export_history(const HistoryOptions& options) {
  std::string text = history_header();
  for (const HistoryRecord& record : fetch_history(*options.grid.connect(), options.query)) {
    text += history_row(record);
  }
  if (options.file.empty() || options.file == "-") {
    fmt::print("{}", text);
  } else {
    write_file(options.file, text);
  }
  return ExitCode::success;
}

/// So that importing a file again, or the rest of it after Ctrl-C, doubles nothing.
void drop_known(std::vector<HistoryRecord>& records, Client& client) {
  std::unordered_map<std::string, std::size_t> known;
  for (const HistoryRecord& record : fetch_history(client)) {
    ++known[history_row(record)];
  }
  std::erase_if(records, [&](const HistoryRecord& record) {
    const auto same = known.find(history_row(record));
    if (same == known.end() || same->second == 0) {
      return false;
    }
    --same->second;
    return true;
  });
}

ExitCode import_history(const HistoryOptions& options) {
  std::vector<HistoryRecord> records =
      parse_history(read_file(options.file, largest_history_file), options.file);
  const std::size_t rows = records.size();
  const auto client = options.grid.connect_or_start();
  drop_known(records, *client);
  for (std::span rest{records}; !rest.empty();) {
    const std::span part = rest.first(std::min(rest.size(), records_per_import));
    client->ask<Done>(Import{live::random_token(), {part.begin(), part.end()}});
    rest = rest.subspan(part.size());
  }
  const std::size_t known = rows - records.size();
  if (options.json) {
    fmt::print("{}\n",
               nlohmann::ordered_json{{"imported", records.size()}, {"known", known}}.dump());
  } else {
    fmt::print("Imported {} of {} rows{}.\n", records.size(), rows,
               known > 0 ? "; the others were already there" : "");
  }
  return ExitCode::success;
}

Action declare_history_list(Flags& flags) {
  auto options = std::make_shared<HistoryOptions>();
  flags.flag("--json", options->json, "Print an array with an object for each task");
  options->declare_choice(flags, fmt::format("{}; all with --json", rows_listed));
  return [options] { return list_history(*options); };
}

Action declare_history_export(Flags& flags) {
  auto options = std::make_shared<HistoryOptions>();
  flags.option("file", "FILE", options->file, "Where to write it (stdout)");
  options->declare_choice(flags, "all");
  return [options] { return export_history(*options); };
}

Action declare_history_import(Flags& flags) {
  auto options = std::make_shared<HistoryOptions>();
  flags.option("file", "FILE", options->file,
               "CSV with at least name, resource and run_time (- for stdin)");
  flags.require("file");
  flags.flag("--json", options->json, "Print the counts as JSON");
  declare(flags, options->grid);
  return [options] { return import_history(*options); };
}

}  // namespace

Verb history_verb() {
  return {.name = "history",
          .summary = "List finished jobs, and learn from them",
          .example = "gridq history --name gzip --last 100",
          .declare = declare_history_list,
          .subverbs = {{"list", "List finished jobs", "gridq history list --name gzip",
                        declare_history_list},
                       {"export", "Write the history as CSV", "gridq history export jobs.csv",
                        declare_history_export},
                       {"import", "Add the rows of a CSV file", "gridq history import jobs.csv",
                        declare_history_import},
                       {"train", "Fit the classifiers, and show how well run times are predicted",
                        "gridq history train", declare_history_train}}};
}

}  // namespace gridq::cli
