#include "sim/experiment/replay/recording.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/strings.hpp"
#include "base/table_reader.hpp"
#include "base/text_table.hpp"
#include "base/units.hpp"
#include "history/csv.hpp"
#include "history/prediction/run_times.hpp"
#include "history/prediction/speeds.hpp"

namespace gridq::sim {
namespace {

/// A job that came after others which are not replayed arrives when they had ended.
double released_at(const HistoryRecord& record) {
  return record.submitted + record.blocked.value();
}

/// A job that comes after others in the replay too need not be held back by hand.
void keep_known_dependencies(std::vector<HistoryRecord>& records) {
  std::map<JobId, double> releases;
  std::ranges::stable_sort(records, {}, &HistoryRecord::task);
  for (HistoryRecord& record : records) {
    const auto arrives_before = [&](JobId other) {
      const auto release = releases.find(other);
      return other < record.task.job && release != releases.end() &&
             release->second <= record.submitted;
    };
    if (!record.after.empty() && std::ranges::all_of(record.after, arrives_before)) {
      record.blocked = {};
    } else {
      record.after.clear();
    }
    double& latest = releases[record.task.job];
    latest = std::max(latest, released_at(record));
  }
}

/// Each task's record has a reading of the clock of its own, which would shuffle an array.
void put_in_order_of_release(std::vector<HistoryRecord>& records) {
  constexpr double same_moment = 0.1;
  std::map<JobId, double> submissions;
  for (HistoryRecord& record : records) {
    const double first = submissions.try_emplace(record.task.job, record.submitted).first->second;
    if (record.task.job != JobId{} && std::abs(record.submitted - first) < same_moment) {
      record.submitted = first;
    }
  }
  keep_known_dependencies(records);
  std::ranges::stable_sort(records, {}, [](const HistoryRecord& record) {
    return std::pair{released_at(record), record.task};
  });
}

/// Imported histories may use one id for several jobs.
std::string array_of(const HistoryRecord& record, std::map<JobId, double>& arrays) {
  const bool is_task =
      record.task.job != JobId{} && record.task.task > 0 &&
      arrays.try_emplace(record.task.job, record.submitted).first->second == record.submitted;
  return is_task ? ids_text({record.task.job}) : "";
}

/// The class and the deadline, which is left to the class where it came from there.
std::string terms_cells(const HistoryRecord& record, const Classes& classes) {
  const auto declared = std::span{classes.begin(), classes.declared()};
  const auto own = std::ranges::find(declared, record.class_name, &JobClass::name);
  const bool has_class = own != declared.end();
  const bool from_class = has_class && std::abs((record.deadline - own->deadline).value()) < 1e-3 &&
                          record.blocked == Duration{};
  const double left = std::max((record.deadline - record.blocked).value(), 1e-6);
  return fmt::format("{},{}", has_class ? csv_cell(own->name) : "",
                     from_class || record.deadline == forever ? "" : fmt::format("{:.6f}", left));
}

}  // namespace

Recording::Recording(std::vector<HistoryRecord> records, const std::vector<AgentStatus>& agents)
    : records_(std::move(records)) {
  for (const AgentStatus& agent : agents) {
    if (agent.role == Role::resource && agent.state == "up") {
      resources_[agent.name].capacity = agent.capacity;
    }
  }
  for (const HistoryRecord& record : records_) {
    RecordedResource& resource = resources_[record.resource];
    resource.capacity.cores = std::max(record.node_cores, record.needs.cpus);
    resource.capacity.memory = std::max(record.node_memory, record.needs.memory);
    resource.capacity.gpus = std::max(resource.capacity.gpus, record.needs.gpus);
    for (const std::string& tag : record.tags) {
      if (!tag.starts_with('@') && std::ranges::count(resource.capacity.tags, tag) == 0) {
        resource.capacity.tags.push_back(tag);
      }
    }
    ++resource.jobs;
    round_trip_ =
        std::clamp(record.response - record.blocked - record.usage.wall, Duration{}, round_trip_);
  }
  for (const auto& [name, speed] : prediction::relative_speeds(records_)) {
    resources_.at(name).speed = fastest_replayed * speed;
  }
  put_in_order_of_release(records_);
}

std::string Recording::job_list(const Classes& classes, bool sent_only) const {
  std::string text =
      "arrival,id,name,class,deadline,work,cpus,memory,gpus,input,output,"
      "user,array,after,require,time_limit,no_pause,budget\n";
  std::map<JobId, double> arrays;
  for (const HistoryRecord& record : records_) {
    const Work work = *resources_.at(record.resource).speed * prediction::service_in(record.usage);
    text += fmt::format(
        "{:.6f},{},{},{},{:.6f}MI,{},{}B,{},{},{},",
        released_at(record) - released_at(records_.front()), history_id(record),
        csv_cell(valid_utf8(record.name)), terms_cells(record, classes), work.value() / 1e6,
        record.needs.cpus, record.needs.memory.value(), record.needs.gpus,
        (sent_only ? record.sent_size : record.data_size).value(), record.output_size.value());
    text += fmt::format(
        "{},{},{},{},{},{:d},{}\n", csv_cell(valid_utf8(record.user)), array_of(record, arrays),
        ids_text(record.after), csv_cell(valid_utf8(fmt::to_string(fmt::join(record.tags, " ")))),
        record.time_limit < forever ? fmt::format("{:.6f}", record.time_limit.value()) : "",
        record.no_pause, record.budget < no_budget ? fmt::to_string(record.budget) : "");
  }
  return text;
}

std::string Recording::summary() const {
  const auto jobs = static_cast<double>(records_.size());
  Duration responses;
  double late = 0;
  for (const HistoryRecord& record : records_) {
    responses += record.response - record.blocked;
    late += record.response > record.deadline ? 1 : 0;
  }
  TextTable table{{"resource", ">cores", ">measured speed", ">jobs"}};
  for (const auto& [name, resource] : resources_) {
    table.add(
        {name, std::to_string(resource.capacity.cores),
         resource.speed ? fmt::format("{:.0f}MIPS", resource.speed->value() / 1e6) : "unknown",
         std::to_string(resource.jobs)});
  }
  return fmt::format(
      "Replaying {} jobs that came over {}. As recorded, their mean response was {}, and {:.1f}% "
      "were late.\n\n{}\n",
      records_.size(),
      gridq::to_text(Duration{released_at(records_.back()) - released_at(records_.front())}),
      gridq::to_text(responses / jobs), 100 * late / jobs, table.text());
}

}  // namespace gridq::sim
