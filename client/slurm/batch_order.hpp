// Submits a Slurm job's script as a gridq job.
#pragma once

#include "client/grid_choice.hpp"
#include "client/slurm/arguments.hpp"

namespace gridq::slurm_commands {

struct BatchScript {
  /// The job's, unless a flag gives it another.
  std::string name;
  std::string text;
  Words arguments;
};

/// Without --output, what the script writes goes to gridq's logs.
Order batch_order(Client& client, const Arguments& flags, const BatchScript& script);

/// Prints the broker's warnings.
JobId submit_batch(Client& client, Order order);

}  // namespace gridq::slurm_commands
