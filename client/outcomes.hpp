// Tasks' states and endings, for people and for scripts.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "client/selection.hpp"

namespace gridq {

std::string_view to_text(TaskState state);
/// Such as "exit code 3" or "killed by SIGSEGV". Empty if there is nothing to add to the state.
std::string describe_ending(const TaskRecord& record);
/// Such as "498 completed (3 late), 2 failed".
/// Empty unless it is paused.
std::string describe_pause(const TaskRecord& record);
std::string describe(const Counts& counts);
/// Such as "98.5%", of the tasks that completed or expired. Empty if there are none.
std::string share_in_time(const Counts& counts);

/// What a shell would give: 128 and up for a signal, 124 for the time limit, 126 or 127 for a
/// program that cannot run.
std::optional<int> exit_code_of(const TaskRecord& record);

/// One task of the record.
nlohmann::ordered_json to_json(const JobInfo& job, const TaskRecord& record, std::uint32_t task);
/// The same, with its job's forecast while it is open.
nlohmann::ordered_json task_json(const Selected& selected, const TaskRecord& record,
                                 std::uint32_t task);
nlohmann::ordered_json to_json(const Counts& counts);

/// Such as ", on hold: 3-5", for the end of a state. Empty unless something keeps these tasks back.
std::string describe_stay(const JobInfo& job, TaskRange tasks);

}  // namespace gridq
