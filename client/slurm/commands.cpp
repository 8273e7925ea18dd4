#include "client/slurm/commands.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/errors.hpp"
#include "base/strings.hpp"
#include "base/version.hpp"
#include "client/slurm/batch_step.hpp"

namespace gridq::slurm_commands {
namespace {

struct SlurmCommand {
  std::string_view name;
  int (*run)(const Words&);
  std::string_view usage;
};

constexpr auto all_commands = std::to_array<SlurmCommand>({
    {"sbatch", sbatch, "[OPTION]... [SCRIPT [ARGUMENT]...]"},
    {"srun", srun, "[OPTION]... COMMAND [ARGUMENT]..."},
    {"squeue", squeue,
     "[-hlr] [--me] [-j IDS] [-n NAMES] [-p PARTITIONS] [-t STATES] [-u USERS] [-o FORMAT | -O "
     "FIELDS]"},
    {"sacct", sacct,
     "[-abnpPX] [-j IDS] [--name NAMES] [-s STATES] [-u USERS] [-S TIME] [-E TIME] [-o FIELDS]"},
    {"scancel", scancel,
     "[-s SIGNAL] [--me] [-n NAME] [-p PARTITION] [-t STATE] [-u USER] [ID]..."},
    {"sinfo", sinfo, "[-hN] [-p PARTITIONS] [-o FORMAT]"},
    {"scontrol", scontrol,
     "show job [ID] | show config | show hostnames [NODES] | hold ID | release ID | requeue ID"},
    {"sacctmgr", sacctmgr, "[-nP] list user | list account | list associations"},
    {"batch-step", run_batch_step, "SCRIPT [ARGUMENT]..."},
});

}  // namespace

int run_command(Words words) {
  const std::string name = words.empty() ? "" : words.front();
  const auto* const command = std::ranges::find(all_commands, name, &SlurmCommand::name);
  if (command == all_commands.end()) {
    throw InputError(
        fmt::format(R"(gridq has no Slurm command "{}"; `gridq slurm-path` prints their folder)",
                    printable(name)));
  }
  words.erase(words.begin());
  if (words == Words{"--version"} || words == Words{"-V"}) {
    fmt::print("slurm 22.05 (gridq {})\n", version());  // Clients look at the first number.
    return 0;
  }
  if (words == Words{"--help"} || words == Words{"--usage"}) {
    fmt::print(
        "Usage: {} {}\nIt stands in for Slurm's on a gridq grid. docs/slurm-commands.md lists the "
        "differences.\n",
        name, command->usage);
    return 0;
  }
  try {
    return command->run(words);
  } catch (const std::runtime_error& error) {
    fmt::print(stderr, "{}: error: {}\n", name, error.what());
    return 1;
  }
}

}  // namespace gridq::slurm_commands
