// A task that has started, as one agent hands it to the next, which may be of a later version.
#pragma once

#include <set>

#include "live/executors/job_output.hpp"
#include "live/files/log_spool.hpp"
#include "messages/agent.hpp"

namespace gridq::live {

struct HandedTask {
  /// With the command as it is now, and its times as they stand.
  Dispatch dispatch;
  /// Once it has ended.
  std::optional<Result> result;
  LogSpool::Rest log;
  Duration ran;

  pid_t leader = 0;
  JobOutput::Handed pipes;
  std::vector<std::uint32_t> gpus;
  std::string temporary_folder;
  std::string container;
};

std::string encode_tasks(const std::vector<HandedTask>& tasks);
std::vector<HandedTask> decode_tasks(const std::string& bytes);

std::set<fs::path> temporary_folders_of(const std::vector<HandedTask>& tasks);

}  // namespace gridq::live
