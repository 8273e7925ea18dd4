// The verbs of a live grid. Each is in the file of its name.
#pragma once

#include "cli/command_line.hpp"

namespace gridq::cli {

Action declare_agent(Flags& flags);
Action declare_worker(Flags& flags);
Action declare_backup(Flags& flags);
Action declare_cancel(Flags& flags);
Action declare_check(Flags& flags);
Action declare_dashboard(Flags& flags);
Action declare_down(Flags& flags);
Action declare_drain(Flags& flags);
Action declare_edit(Flags& flags);
Action declare_events(Flags& flags);
Action declare_fetch(Flags& flags);
Action declare_hold(Flags& flags);
Action declare_init(Flags& flags);
Action declare_invite(Flags& flags);
Action declare_jobs(Flags& flags);
Action declare_join(Flags& flags);
Action declare_learned(Flags& flags);
Action declare_logs(Flags& flags);
Action declare_pause(Flags& flags);
Action declare_release(Flags& flags);
Action declare_reload(Flags& flags);
Action declare_resume(Flags& flags);
Action declare_retry(Flags& flags);
Action declare_revoke(Flags& flags);
Action declare_run(Flags& flags);
Action declare_salvage(Flags& flags);
Action declare_show(Flags& flags);
Action declare_slurm(Flags& flags);
Action declare_slurm_path(Flags& flags);
Action declare_slurm_task(Flags& flags);
Action declare_status(Flags& flags);
Action declare_submit(Flags& flags);
Action declare_up(Flags& flags);
Action declare_usage(Flags& flags);
Action declare_wait(Flags& flags);
Action declare_why(Flags& flags);

Action declare_history_train(Flags& flags);
Verb history_verb();

}  // namespace gridq::cli
