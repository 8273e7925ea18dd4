#include "cli/grid_flags.hpp"

namespace gridq::cli {

void declare_dir(Flags& flags, GridChoice& grid) {
  flags.option("--dir", "DIR", grid.dir, "The state folder ($GRIDQ_DIR, or ~/.local/state/gridq)");
}

void declare(Flags& flags, GridChoice& grid) {
  declare_dir(flags, grid);
  flags.option("--broker", "NAME", grid.broker, "Which of this machine's brokers (the first)");
}

void declare(Flags& flags, Selection& selection, const std::string& usual) {
  selection.usual = usual;
  flags.option("jobs", "JOB", selection.words,
               "Ids such as 7, 7-9, 7.3 or 7.3-5, `last` or `all`" +
                   (usual.empty() ? "" : " (" + usual + ")"));
  flags.flag("--all-users", selection.all_users, "Include other users' jobs");
  declare(flags, selection.grid);
}

}  // namespace gridq::cli
