#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "client/slurm/commands.hpp"
#include "client/slurm/rows.hpp"
#include "client/slurm/values.hpp"

namespace gridq::slurm_commands {
namespace {

// clang-format off
constexpr auto scancel_flags = std::to_array<Option>({
    {"batch", 'b'}, {"clusters:", 'M'}, {"ctld"}, {"full", 'f'}, {"jobname:"}, {"me"},
    {"name:", 'n'}, {"nodelist:", 'w'}, {"partition:", 'p'}, {"quiet", 'Q'}, {"signal:", 's'},
    {"state:", 't'}, {"user:", 'u'}, {"verbose", 'v'},
    {"interactive", 'i', "gridq's scancel asks no questions"},
});
// clang-format on

}  // namespace

int scancel(const Words& words) {
  const Arguments flags{scancel_flags, words};
  const std::string signal = parse_signal_name(flags.find("signal").value_or("KILL"));
  const auto client = GridChoice{}.connect_or_start();
  RowFilter filter{.users = flags.has("me") ? Words{client->access().name}
                                            : grid_users(*client, flags.list("user")),
                   .names = flags.list(flags.last_of({"name", "jobname"})),
                   .partitions = flags.list("partition"),
                   .nodes = flags.list("nodelist"),
                   .states = flags.has("state") ? flags.list("state") : Words{"PD", "R"}};
  for (const std::string& word : flags.rest()) {
    std::ranges::move(word.ends_with(']') ? Words{word} : comma_list(word),
                      std::back_inserter(filter.ids));
  }
  if (filter.ids.empty() &&
      flags.last_of({"me", "user", "name", "jobname", "partition", "nodelist", "state"}).empty()) {
    throw InputError("No job identification provided");
  }
  if (filter.ids.empty() && filter.users.empty()) {
    filter.users = {client->access().name};
  }
  ChangeJobs change{.action = ChangeJobs::Action::cancel};
  if (signal != "KILL") {
    change = {.action = ChangeJobs::Action::signal, .signal = signal};
  }
  each_row(*client, filter, [&](const Row& row) {
    if (flags.has("batch") && signal != "KILL" && note_of(row.job, "script-signal") != signal) {
      throw InputError(
          Origin{"--batch"},
          fmt::format("the script gets only the signal that `sbatch --signal=B:{}` names", signal));
    }
    for (const TaskRange tasks : row.tasks) {
      change.picks.push_back({row.job.id, row.job.id, false, tasks});
    }
  });
  if (!change.picks.empty()) {
    client->ask<Done>(std::move(change));
  }
  return 0;
}

}  // namespace gridq::slurm_commands
