// A client's side of moving files and logs.
#pragma once

#include <set>

#include "client/client.hpp"
#include "client/standard_input.hpp"

namespace gridq {

/// Sends the paths, which are relative to the order's home, for the broker to hold.
/// `input` may be null.
void upload(Client& client, const Order& order, const std::set<std::string>& paths,
            const SpooledStdin* input);

/// Whether it knows sweeps, `--after-each` and the options that came with those.
bool is_recent_broker(Client& client);

/// Puts the outputs that the broker holds into `folder`, each whole. Returns how many files came.
std::size_t fetch_outputs(Client& client, JobId job, const std::filesystem::path& folder);

/// Copies a task's stdout and stderr to this process's own. With `follow`, until the task ends.
/// Unless `attempt` is 0, they are those of the attempt with that number.
void relay(Client& client, TaskId task, bool follow, std::uint32_t attempt = 0);

}  // namespace gridq
