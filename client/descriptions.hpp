// All that is known of one task: what `gridq show` prints, and a job's page shows.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "client/selection.hpp"

namespace gridq {

/// Of several tasks: the first that failed; or else that runs; or else the first.
TaskId task_to_show(Client& client, const Selected& selected);

/// Throws an InputError unless one of the tasks has had so many.
void require_attempt(Client& client, const Selected& selected, std::uint32_t attempt);

/// Every attempt that has started, oldest first. Of one that runs, `ended` is 0.
std::vector<PastAttempt> attempts_of(const TaskRecord& record);
/// As a shell would take it.
std::string command_text(const std::vector<std::string>& arguments);

/// Labels and their texts, which may hold any bytes.
using Facts = std::vector<std::pair<std::string, std::string>>;
/// What anyone may see of a job.
Facts public_facts(const JobInfo& job);
/// Its command, line and files.
Facts private_facts(const Description& task);
/// A row of headings, and one for each attempt.
std::vector<std::vector<std::string>> attempt_rows(const TaskRecord& record);

std::string show_text(const Selected& selected, const Description& task);
nlohmann::ordered_json show_json(const Selected& selected, const Description& task);

}  // namespace gridq
