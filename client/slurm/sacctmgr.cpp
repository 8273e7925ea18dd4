// gridq has no accounts and takes any --account. But Snakemake submits only with one that it finds
// here, so this lists the user's own name, and every account that their jobs or variables name.
#include <fmt/format.h>

#include <array>
#include <set>

#include "base/strings.hpp"
#include "client/slurm/commands.hpp"
#include "client/slurm/rows.hpp"
#include "client/slurm/streams.hpp"
#include "client/slurm/values.hpp"

namespace gridq::slurm_commands {

int sacctmgr(const Words& words) {
  constexpr auto options = std::to_array<Option>(
      {{"associations", 's'}, {"noheader", 'n'}, {"parsable", 'p'}, {"parsable2", 'P'}});
  const Arguments flags{options, words};
  if (const Words& rest = flags.rest();
      rest.empty() || (lower_case(rest[0]) != "list" && lower_case(rest[0]) != "show")) {
    throw InputError("gridq has no accounts to change; see [user.NAME] in its config");
  }
  const auto client = GridChoice{}.connect_or_start();
  std::set<std::string> accounts{client->access().name, variable("SBATCH_ACCOUNT")};
  for (const JobInfo& job : jobs_of(*client, {client->access().name}, false)) {
    accounts.insert(note_of(job, "account"));
  }
  accounts.erase("");
  if (!flags.has("noheader")) {
    fmt::print("Account\n");
  }
  for (const std::string& account : accounts) {
    fmt::print("{}\n", printable(account));
  }
  return 0;
}

}  // namespace gridq::slurm_commands
