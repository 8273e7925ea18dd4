// What runs a Slurm job's script on its node. It sets the variables that are known only there,
// opens the job's files, and passes signals on to the script or to its steps.
#pragma once

#include "client/slurm/arguments.hpp"

namespace gridq::slurm_commands {

/// A script that hands itself, with `script` at its end, to `run_batch_step`.
std::string wrapped_script(std::string_view script);
/// What `run_batch_step` must find in its environment.
Words step_variables(const Arguments& flags, const std::string& script_signal);

/// `words` are the wrapped script's file, and the script's arguments.
int run_batch_step(const Words& words);

bool is_in_job();
/// Enters this process among those that get its job's signals. Returns the step's number.
unsigned enter_step();

/// Whether --open-mode says so.
bool appends(const Arguments& flags);
/// Throws if it cannot.
[[noreturn]] void become(Words command);

}  // namespace gridq::slurm_commands
