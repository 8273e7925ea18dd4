#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/strings.hpp"
#include "client/slurm/commands.hpp"
#include "client/slurm/job_variables.hpp"
#include "client/slurm/rows.hpp"
#include "client/slurm/values.hpp"

namespace gridq::slurm_commands {
namespace {

// clang-format off
constexpr auto sacct_flags = std::to_array<Option>({
    {"allclusters", 'L'}, {"allocations", 'X'}, {"allusers", 'a'}, {"brief", 'b'},
    {"clusters:", 'M'}, {"delimiter:"}, {"duplicates", 'D'}, {"endtime:", 'E'}, {"fields:"},
    {"format:", 'o'}, {"helpformat", 'e'}, {"jobs:", 'j'}, {"local"}, {"name:"}, {"noconvert"},
    {"nodelist:", 'N'}, {"noheader", 'n'}, {"parsable", 'p'}, {"parsable2", 'P'},
    {"partition:", 'r'}, {"starttime:", 'S'}, {"state:", 's'}, {"units:"}, {"user:", 'u'},
    {"json", 0, "use `gridq jobs --json`"},
    {"long", 'l', "name the fields with --format; --helpformat lists them"},
});
// clang-format on

struct AccountField {
  std::string_view name;
  /// Negative for one that is aligned to the left.
  int width;
  std::string (*of)(const Row&);
};

std::string of_job(const Row& row, const std::string& text) {
  return row.is_batch_step ? "" : text;
}
std::string step_suffix(const Row& row) { return row.is_batch_step ? ".batch" : ""; }
std::string cpus_text(const Row& row) {
  return std::to_string(row.job.terms.requirements.needs.cpus);
}

std::string kibibytes(const Row& row, Bytes size) {
  return row.is_batch_step && is_final(row.record.state) ? fmt::format("{}K", size.value() / 1024)
                                                         : "";
}

std::string tres_text(const Row& row) {
  const Needs& needs = row.job.terms.requirements.needs;
  return fmt::format("cpu={},{}mem={},node=1", needs.cpus,
                     needs.gpus > 0 ? fmt::format("gres/gpu={},", needs.gpus) : "",
                     memory_text(needs.memory));
}

constexpr auto account_fields = std::to_array<AccountField>({
    {"JobID", -12, [](const Row& row) { return row.id() + step_suffix(row); }},
    {"JobIDRaw", -12, [](const Row& row) { return row.raw_id() + step_suffix(row); }},
    {"JobName", 10,
     [](const Row& row) { return row.is_batch_step ? "batch" : slurm_name(row.job); }},
    {"Account", 10, [](const Row& row) { return note_of(row.job, "account"); }},
    {"AllocCPUS", 10, cpus_text},
    {"AllocNodes", 10, [](const Row& /*row*/) { return std::string{"1"}; }},
    {"AllocTRES", 10, tres_text},
    {"AveRSS", 10, [](const Row& row) { return kibibytes(row, row.record.usage.mean_memory); }},
    {"Cluster", 10, [](const Row& /*row*/) { return std::string{cluster_name}; }},
    {"Comment", 14, [](const Row& row) { return of_job(row, note_of(row.job, "comment")); }},
    {"CPUTime", 10,
     [](const Row& row) {
       return elapsed_text(row.elapsed() * row.job.terms.requirements.needs.cpus, false);
     }},
    {"Elapsed", 10, [](const Row& row) { return elapsed_text(row.elapsed(), false); }},
    {"ElapsedRaw", 10,
     [](const Row& row) { return fmt::format("{:.0f}", std::floor(row.elapsed().value())); }},
    {"End", 19, [](const Row& row) { return date_text(row.record.ended, "Unknown"); }},
    {"ExitCode", 8, [](const Row& row) { return row.exit_text(); }},
    {"MaxRSS", 10, [](const Row& row) { return kibibytes(row, row.record.usage.peak_memory); }},
    {"MaxVMSize", 10, [](const Row& /*row*/) { return std::string{}; }},
    {"NCPUS", 10, cpus_text},
    {"NNodes", 8, [](const Row& /*row*/) { return std::string{"1"}; }},
    {"NodeList", 15,
     [](const Row& row) {
       return row.record.resource.empty() ? "None assigned" : row.record.resource;
     }},
    {"NTasks", 8, [](const Row& row) { return std::string{row.is_batch_step ? "1" : ""}; }},
    {"Partition", 10, [](const Row& row) { return of_job(row, partition_of(row.job)); }},
    {"QOS", 10, [](const Row& row) { return of_job(row, row.job.class_name); }},
    {"Reason", 22, [](const Row& row) { return of_job(row, std::string{row.reason}); }},
    {"ReqCPUS", 8, cpus_text},
    {"ReqMem", 10,
     [](const Row& row) {
       return of_job(row, memory_text(row.job.terms.requirements.needs.memory));
     }},
    {"ReqTRES", 10, [](const Row& row) { return of_job(row, tres_text(row)); }},
    {"Start", 19, [](const Row& row) { return date_text(row.record.started, "Unknown"); }},
    {"State", 10, [](const Row& row) { return std::string{row.state().name}; }},
    {"Submit", 19, [](const Row& row) { return date_text(row.job.submitted, "Unknown"); }},
    {"Timelimit", 10,
     [](const Row& row) { return of_job(row, elapsed_text(row.job.terms.time_limit, false)); }},
    {"TotalCPU", 10, [](const Row& row) { return elapsed_text(row.record.usage.cpu, false); }},
    {"User", 9, [](const Row& row) { return of_job(row, row.job.user); }},
    {"WorkDir", 20, [](const Row& row) { return of_job(row, row.job.terms.requirements.folder); }},
});

/// Each item is the start of a name, in any case, and perhaps a width, as in "state%20".
std::vector<AccountField> chosen_fields(const Arguments& flags) {
  Words items = flags.list(flags.last_of({"format", "fields"}));
  if (items.empty()) {
    items =
        comma_list(flags.has("brief") ? "jobid,state,exitcode"
                                      : "jobid,jobname,partition,account,alloccpus,state,exitcode");
  }
  std::vector<AccountField> fields;
  for (const std::string& item : items) {
    const std::vector<std::string_view> parts = split(item, '%');
    const auto* const field = std::ranges::find_if(account_fields, [&](const AccountField& one) {
      return lower_case(one.name).starts_with(lower_case(parts.front()));
    });
    if (field == account_fields.end()) {
      throw InputError(fmt::format(R"(Invalid field requested: "{}"; --helpformat lists them)",
                                   printable(item)));
    }
    const int width = parse_number<std::int16_t>(parts.back()).value_or(0);
    fields.push_back({field->name, width != 0 ? width : field->width, field->of});
  }
  return fields;
}

void print_account_line(const Arguments& flags, const std::vector<AccountField>& fields,
                        const std::function<std::string(const AccountField&)>& text_of) {
  const std::string layout = flags.last_of({"parsable", "parsable2"});
  Words cells;
  for (const AccountField& field : fields) {
    std::string& cell = cells.emplace_back(printable(text_of(field)));
    if (const auto width = static_cast<std::size_t>(std::abs(field.width)); layout.empty()) {
      cell = cell.size() > width ? valid_utf8(cell.substr(0, width - 1)) + "+" : cell;
      cell =
          field.width < 0 ? fmt::format("{:<{}}", cell, width) : fmt::format("{:>{}}", cell, width);
    }
  }
  const std::string separator = layout.empty() ? " " : flags.find("delimiter").value_or("|");
  fmt::print("{}{}\n", fmt::join(cells, separator), layout == "parsable2" ? "" : separator);
}

RowFilter account_filter(const Arguments& flags, const Client& client) {
  RowFilter filter{.ids = flags.list("jobs"),
                   .users = grid_users(client, flags.list("user")),
                   .names = flags.list("name"),
                   .partitions = flags.list("partition"),
                   .nodes = flags.list("nodelist"),
                   .states = flags.list("state")};
  if (filter.ids.empty() && filter.users.empty() && !flags.has("allusers")) {
    filter.users = {client.access().name};
  }
  if (flags.has("starttime") || filter.ids.empty()) {
    filter.since = parse_date(flags.find("starttime").value_or("today"), false);
  }
  if (flags.has("endtime")) {
    filter.until = parse_date(flags.text("endtime"), false);
  }
  return filter;
}

}  // namespace

int sacct(const Words& words) {
  const Arguments flags{sacct_flags, words};
  if (flags.has("helpformat")) {
    for (const AccountField& field : account_fields) {
      fmt::print("{}\n", field.name);
    }
    return 0;
  }
  const std::vector<AccountField> fields = chosen_fields(flags);
  const auto client = GridChoice{}.connect_or_start();
  const RowFilter filter = account_filter(flags, *client);
  if (!flags.has("noheader")) {
    print_account_line(flags, fields,
                       [](const AccountField& field) { return std::string{field.name}; });
    if (!flags.has("parsable") && !flags.has("parsable2")) {
      print_account_line(flags, fields, [](const AccountField& field) {
        return std::string(std::abs(field.width), '-');
      });
    }
  }
  each_row(*client, filter, [&](Row row) {
    const auto text_of = [&](const AccountField& field) { return field.of(row); };
    print_account_line(flags, fields, text_of);
    if (!flags.has("allocations") && row.record.tries.starts > 0) {
      row.is_batch_step = true;
      print_account_line(flags, fields, text_of);
    }
  });
  return 0;
}

}  // namespace gridq::slurm_commands
