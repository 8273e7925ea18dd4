#include "live/executors/handed_task.hpp"

#include <nlohmann/json.hpp>

#include "messages/codec.hpp"

namespace gridq::live {
namespace {

nlohmann::json as_binary(const std::string& bytes) {
  return nlohmann::json::binary({bytes.begin(), bytes.end()});
}

std::string from_binary(const nlohmann::json& json) {
  return {json.get_binary().begin(), json.get_binary().end()};
}

HandedTask handed_task_from(const nlohmann::json& json) {
  const Batch batch = decode<Batch>(from_binary(json.at("messages"))).value();
  HandedTask task;
  task.dispatch = std::get<Dispatch>(batch.messages.at(0));
  if (batch.messages.size() > 1) {
    task.result = std::get<Result>(batch.messages[1]);
  }
  task.log.forgotten = Bytes{json.at("forgotten").get<std::uint64_t>()};
  task.log.start = Bytes{json.at("log_start").get<std::uint64_t>()};
  task.log.bytes = from_binary(json.at("log"));
  task.ran = Duration{json.at("ran").get<double>()};
  json.at("leader").get_to(task.leader);
  json.at("pipes").get_to(task.pipes.readers);
  task.pipes.seen = Bytes{json.at("seen").get<std::uint64_t>()};
  json.at("gpus").get_to(task.gpus);
  task.temporary_folder = from_binary(json.at("temporary_folder"));
  json.at("container").get_to(task.container);
  return task;
}

}  // namespace

/// In CBOR. Keys are only ever added, and a later version reads its own with a default.
std::string encode_tasks(const std::vector<HandedTask>& tasks) {
  auto list = nlohmann::json::array();
  for (const HandedTask& task : tasks) {
    Batch batch{{task.dispatch}};
    if (task.result) {
      batch.messages.emplace_back(*task.result);
    }
    list.push_back({{"messages", as_binary(encode(batch))},
                    {"forgotten", task.log.forgotten.value()},
                    {"log_start", task.log.start.value()},
                    {"log", as_binary(task.log.bytes)},
                    {"ran", task.ran.value()},
                    {"leader", task.leader},
                    {"pipes", task.pipes.readers},
                    {"seen", task.pipes.seen.value()},
                    {"gpus", task.gpus},
                    {"temporary_folder", as_binary(task.temporary_folder)},
                    {"container", task.container}});
  }
  const std::vector<std::uint8_t> bytes = nlohmann::json::to_cbor(list);
  return {bytes.begin(), bytes.end()};
}

std::vector<HandedTask> decode_tasks(const std::string& bytes) {
  std::vector<HandedTask> tasks;
  if (!bytes.empty()) {
    for (const nlohmann::json& json : nlohmann::json::from_cbor(bytes)) {
      tasks.push_back(handed_task_from(json));
    }
  }
  return tasks;
}

std::set<fs::path> temporary_folders_of(const std::vector<HandedTask>& tasks) {
  std::set<fs::path> folders;
  for (const HandedTask& task : tasks) {
    folders.insert(task.temporary_folder);
  }
  return folders;
}

}  // namespace gridq::live
