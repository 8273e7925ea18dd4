#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/strings.hpp"
#include "client/slurm/columns.hpp"
#include "client/slurm/commands.hpp"
#include "client/slurm/rows.hpp"
#include "client/slurm/values.hpp"
#include "live/system/machine.hpp"

namespace gridq::slurm_commands {
namespace {

// clang-format off
constexpr auto squeue_flags = std::to_array<Option>({
    {"all", 'a'}, {"array", 'r'}, {"clusters:", 'M'}, {"Format:", 'O'}, {"format:", 'o'},
    {"jobs:", 'j'}, {"local"}, {"long", 'l'}, {"me"}, {"name:", 'n'}, {"noconvert"},
    {"nodelist:", 'w'}, {"noheader", 'h'}, {"partition:", 'p'}, {"sort:", 'S'}, {"start"},
    {"states:", 't'}, {"user:", 'u'},
    {"iterate:", 'i', "use `watch squeue`"},
    {"json", 0, "use `gridq jobs --json`"},
    {"steps", 's', "gridq keeps no record of steps"},
});
// clang-format on

struct QueueField {
  char letter;
  /// In --Format.
  std::string_view name;
  std::string_view heading;
  std::string (*of)(const Row&);
};

std::string or_null(const std::string& text) { return text.empty() ? "(null)" : text; }

double expected_start(const Row& row) {
  const EndForecast& forecast = row.job.forecast;
  return row.record.started > 0 || !forecast.has_times()
             ? row.record.started
             : live::wall_clock() + forecast.start.value();
}

constexpr auto queue_fields = std::to_array<QueueField>({
    {'i', "jobarrayid", "JOBID", [](const Row& row) { return row.id(); }},
    {'A', "jobid", "JOBID", [](const Row& row) { return row.raw_id(); }},
    {'F', "arrayjobid", "ARRAY_JOB_ID", [](const Row& row) { return label_of(row.job.id); }},
    {'K', "arraytaskid", "ARRAY_TASK_ID",
     [](const Row& row) { return row.job.is_array ? row.tasks_text() : "N/A"; }},
    {'j', "name", "NAME", [](const Row& row) { return slurm_name(row.job); }},
    {'u', "username", "USER", [](const Row& row) { return row.job.user; }},
    {'P', "partition", "PARTITION", [](const Row& row) { return partition_of(row.job); }},
    {'t', "statecompact", "ST", [](const Row& row) { return std::string{row.state().code}; }},
    {'T', "state", "STATE", [](const Row& row) { return std::string{row.state().name}; }},
    {'M', "timeused", "TIME", [](const Row& row) { return elapsed_text(row.elapsed(), true); }},
    {'l', "timelimit", "TIME_LIMIT",
     [](const Row& row) { return elapsed_text(row.job.terms.time_limit, true); }},
    {'L', "timeleft", "TIME_LEFT",
     [](const Row& row) { return elapsed_text(row.job.terms.time_limit - row.elapsed(), true); }},
    {'V', "submittime", "SUBMIT_TIME",
     [](const Row& row) { return date_text(row.job.submitted, "N/A"); }},
    {'S', "starttime", "START_TIME",
     [](const Row& row) { return date_text(expected_start(row), "N/A"); }},
    {'e', "endtime", "END_TIME", [](const Row& row) { return date_text(row.record.ended, "N/A"); }},
    {'D', "numnodes", "NODES", [](const Row& /*row*/) { return std::string{"1"}; }},
    {'C', "numcpus", "CPUS",
     [](const Row& row) { return std::to_string(row.job.terms.requirements.needs.cpus); }},
    {'m', "minmemory", "MIN_MEMORY",
     [](const Row& row) { return memory_text(row.job.terms.requirements.needs.memory); }},
    {'N', "nodelist", "NODELIST", [](const Row& row) { return row.record.resource; }},
    {'B', "batchhost", "EXEC_HOST",
     [](const Row& row) { return row.record.resource.empty() ? "n/a" : row.record.resource; }},
    {'r', "reason", "REASON", [](const Row& row) { return std::string{row.reason}; }},
    {'R', "reasonlist", "NODELIST(REASON)",
     [](const Row& row) {
       return row.record.resource.empty() ? fmt::format("({})", row.reason) : row.record.resource;
     }},
    {'Z', "workdir", "WORK_DIR", [](const Row& row) { return row.job.terms.requirements.folder; }},
    {'Q', "prioritylong", "PRIORITY",
     [](const Row& row) { return std::to_string(row.job.terms.priority); }},
    {'a', "account", "ACCOUNT",
     [](const Row& row) { return or_null(note_of(row.job, "account")); }},
    {'k', "comment", "COMMENT",
     [](const Row& row) { return or_null(note_of(row.job, "comment")); }},
    {'E', "dependency", "DEPENDENCY",
     [](const Row& row) { return or_null(note_of(row.job, "dependency")); }},
    {'q', "qos", "QOS", [](const Row& row) { return row.job.class_name; }},
});

const QueueField& queue_field(char letter) {
  const auto* const field = std::ranges::find(queue_fields, letter, &QueueField::letter);
  if (field == queue_fields.end()) {
    throw InputError(fmt::format("gridq's squeue has no field %{}", printable({&letter, 1})));
  }
  return *field;
}

/// Turns "jobid:.10,state" into "%.10A%20T".
std::string format_of_names(const Words& names) {
  std::string format;
  for (const std::string& item : names) {
    const std::size_t colon = item.find(':');
    const auto* const field =
        std::ranges::find(queue_fields, lower_case(item.substr(0, colon)), &QueueField::name);
    if (field == queue_fields.end()) {
      throw InputError("gridq's squeue has no field " + printable(item));
    }
    const std::string layout = colon == std::string::npos ? "20" : item.substr(colon + 1);
    const std::size_t suffix = std::min(layout.find_first_not_of(".0123456789"), layout.size());
    format +=
        fmt::format("%{}{}{}", layout.substr(0, suffix), field->letter, layout.substr(suffix));
  }
  return format;
}

std::string queue_format(const Arguments& flags) {
  if (flags.has("Format") || flags.has("format")) {
    return flags.has("format") ? flags.text("format") : format_of_names(flags.list("Format"));
  }
  if (flags.has("start")) {
    return "%.18i %.9P %.8j %.8u %.2t %.19S %.6D %R";
  }
  return flags.has("long") ? "%.18i %.9P %.8j %.8u %.8T %.10M %.9l %.6D %R"
                           : "%.18i %.9P %.8j %.8u %.2t %.10M %.6D %R";
}

}  // namespace

int squeue(const Words& words) {
  const Arguments flags{squeue_flags, words};
  const std::string format = queue_format(flags);
  const std::string heading =
      fill_columns(format, [](char letter) { return std::string{queue_field(letter).heading}; });
  const auto client = GridChoice{}.connect_or_start();
  RowFilter filter{.ids = flags.list("jobs"),
                   .users = flags.has("me") ? Words{client->access().name}
                                            : grid_users(*client, flags.list("user")),
                   .names = flags.list("name"),
                   .partitions = flags.list("partition"),
                   .nodes = flags.list("nodelist"),
                   .states = flags.has("states") ? flags.list("states") : Words{"PD", "R"},
                   .splits_waiting = flags.has("array")};
  if (filter.ids.size() == 1) {
    require_jobs(*client, filter.ids.front());
  }
  if (!flags.has("noheader")) {
    fmt::print("{}\n", heading);
  }
  each_row(*client, filter, [&](const Row& row) {
    fmt::print("{}\n",
               fill_columns(format, [&](char letter) { return queue_field(letter).of(row); }));
  });
  return 0;
}

}  // namespace gridq::slurm_commands
