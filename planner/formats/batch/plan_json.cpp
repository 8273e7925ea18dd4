#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "base/words.hpp"
#include "planner/formats/batch/writers.hpp"

namespace gridq::batch {
namespace {

using Json = nlohmann::ordered_json;

constexpr int plan_version = 1;

Json task_json(const Agenda& agenda, const Booking& booking) {
  const Entry& entry = agenda.entries[booking.task];
  Json task{{"id", entry.id},
            {"name", entry.name},
            {"chain", entry.chain.empty() ? Json{} : Json(entry.chain)},
            {"after", entry.after ? Json(agenda.entries[*entry.after].id) : Json{}},
            {"node", agenda.slots[booking.slot].node},
            {"slot", booking.slot + 1},
            {"start", booking.start.value()},
            {"end", booking.end.value()}};
  const auto add_if_any = [&](const char* key, const auto& value) {
    if (!value.empty()) {
      task[key] = value;
    }
  };
  add_if_any("command", entry.command);
  add_if_any("image", entry.image);
  add_if_any("kind", entry.kind);
  add_if_any("inputs", entry.inputs);
  add_if_any("outputs", entry.outputs);
  if (entry.input_size) {
    task["input_size"] = entry.input_size->value();
  }
  for (const Duration time : agenda.batch.tasks[booking.task].times) {
    task["times"].push_back(time < forever ? Json(time.value()) : Json{});
  }
  return task;
}

class PlanReader {
 public:
  explicit PlanReader(std::string source) : source_(std::move(source)) {}

  Planned read(const std::string& text) && {
    try {
      read_all(Json::parse(as_utf8(text), [&](int depth, auto /*event*/, auto& /*value*/) {
        require(depth < 10, "it is nested too deeply");
        return true;
      }));
    } catch (const Json::exception& error) {
      const std::string_view what = error.what();
      require(false, printable(what.substr(what.find("] ") + 2, 200)));
    }
    return std::move(planned_);
  }

 private:
  void require(bool holds, std::string_view problem) const {
    if (!holds) {
      throw InputError(Origin{source_}, fmt::format("{}{}; `gridq batch plan --out` writes a plan",
                                                    place_, problem));
    }
  }

  void read_all(const Json& json) {
    auto& [agenda, plan] = planned_;
    require(json.at("version") == plan_version, "its version is not 1");
    const auto* const method =
        std::ranges::find(method_names, json.at("method").get<std::string>());
    require(method != method_names.end(), "its method is unknown");
    plan.method = static_cast<Method>(method - method_names.begin());
    for (const Json& node : json.at("slots")) {
      agenda.slots.push_back({node.get<std::string>()});
    }
    agenda.batch.slots = agenda.slots.size();
    const Json& tasks = json.at("tasks");
    require(!tasks.empty() && tasks.size() <= most_batch_tasks && agenda.slots.size() <= most_slots,
            "it has no tasks, or too many tasks or slots");
    for (const Json& task : tasks) {
      place_ = fmt::format("task {}: ", agenda.entries.size() + 1);
      read_entry(task);
      read_booking(task);
    }
    sort_by_start(plan.schedule);
    retime(agenda.batch, Outlook::at_start(agenda.batch), plan.schedule);
    plan.bound = lower_bound(agenda.batch);
  }

  void read_entry(const Json& task) {
    const auto text = [&](const char* key) {
      return task.contains(key) && !task[key].is_null() ? task[key].get<std::string>() : "";
    };
    std::vector<Entry>& entries = planned_.agenda.entries;
    Entry entry{.origin = {source_},
                .name = task.at("name").get<std::string>(),
                .chain = text("chain"),
                .id = task.at("id").get<std::string>(),
                .command = text("command"),
                .image = text("image"),
                .kind = text("kind"),
                .inputs = task.value("inputs", std::vector<std::string>{}),
                .outputs = task.value("outputs", std::vector<std::string>{})};
    if (task.contains("input_size")) {
      require(task["input_size"].is_number_unsigned(), "input_size is not a number of bytes");
      entry.input_size = Bytes{task["input_size"].get<std::uint64_t>()};
    }
    if (const std::string after = text("after"); !after.empty()) {
      require(!entries.empty() && entries.back().id == after,
              fmt::format("it comes after {}, which must stand just above it", quote(after)));
      entry.after = entries.size() - 1;
    }
    entries.push_back(std::move(entry));
  }

  void read_booking(const Json& json) {
    auto& [agenda, plan] = planned_;
    Task& task = agenda.batch.tasks.emplace_back();
    task.after = agenda.entries.back().after;
    for (const Json& time : json.at("times")) {
      task.times.push_back(time.is_null() ? forever : Duration{time.get<double>()});
      require(time.is_null() ||
                  (task.times.back() >= shortest_time && task.times.back() <= longest_time),
              "a time is out of range");
    }
    require(task.times.size() == agenda.slots.size(), "it needs a time or null for each slot");
    require(json.at("slot").is_number_unsigned(), "its slot is not a whole number");
    Booking booking{agenda.entries.size() - 1, json["slot"].get<SlotIndex>() - 1,
                    Duration{json.at("start").get<double>()}};
    require(booking.slot < agenda.slots.size() && task.fits(booking.slot) &&
                json.at("node") == agenda.slots[booking.slot].node,
            "its slot must be one of its node's, and have a time");
    require(!task.after || booking.start >= plan.schedule.back().start,
            "it starts before the task that it comes after");
    plan.schedule.push_back(booking);
  }

  std::string source_;
  /// Starts an error.
  std::string place_;
  Planned planned_;
};

}  // namespace

std::string plan_json(const Agenda& agenda, const Plan& plan) {
  Json json{{"version", plan_version},
            {"method", to_text(plan.method)},
            {"makespan", plan.makespan().value()},
            {"lower_bound", plan.bound.value()},
            {"gap", plan.gap()}};
  for (const Slot& slot : agenda.slots) {
    json["slots"].push_back(slot.node);
  }
  for (const Booking& booking : plan.by_task()) {
    json["tasks"].push_back(task_json(agenda, booking));
  }
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

Planned read_plan_json(const std::string& text, const std::string& source) {
  return PlanReader{source}.read(text);
}

}  // namespace gridq::batch
