// Runs many commands in one process, for programs that would otherwise start one for each.
// docs/python.md has the format of requests and replies.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace gridq {

/// Serves requests from standard input until it ends. `run` gets a command's words, and returns its
/// exit code.
void serve_session(const std::function<int(std::vector<std::string>)>& run);

}  // namespace gridq
