#include "live/broker/job_files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "live/system/log.hpp"
#include "messages/codec.hpp"

namespace gridq::live {
namespace {

using Kind = RecordHeader::Kind;

bool is_disk_full(const std::exception& error) {
  const auto* const failure = dynamic_cast<const std::system_error*>(&error);
  return failure != nullptr &&
         (failure->code().value() == ENOSPC || failure->code().value() == EDQUOT);
}

bool is_declared(const fs::path& path, const std::vector<std::string>& outputs) {
  return std::ranges::any_of(outputs, [&](const std::string& output) {
    const std::optional<fs::path> declared = inside_path(output);
    return declared && inside_path(path.lexically_relative(*declared));
  });
}

}  // namespace

struct JobFiles::Transfer {
  TaskId task;
  std::shared_ptr<const TaskCommands> commands;
  fs::path inputs_folder;
  fs::path outputs_folder;
  /// Beside the outputs' destination, so that a rename puts them there whole.
  fs::path staging_folder;
  StreamSource input;
  std::optional<StreamSink> output;
  std::optional<std::string> problem;
  bool lacks_room = false;
  Duration pause{0.5};
};

JobFiles::JobFiles(Clock& clock, fs::path folder, SqliteJournal& journal, Events events)
    : clock_(clock), folder_(std::move(folder)), journal_(journal), events_(std::move(events)) {}

JobFiles::~JobFiles() {
  for (const auto& [ticket, transfer] : transfers_) {
    transfer->output->discard();
  }
}

fs::path JobFiles::log_folder(JobId job) const {
  return fmt::format("{}/logs/{}", folder_.native(), static_cast<std::uint64_t>(job));
}

fs::path JobFiles::log_file(TaskId task, Kind kind) const {
  return log_folder(task.job) / fmt::format("{}.{}", task.task, kind == Kind::out ? "out" : "err");
}

std::shared_ptr<const TaskCommands> JobFiles::commands_of(JobId job) {
  constexpr std::size_t most_recent = 8;
  const auto found =
      std::ranges::find_if(recent_, [&](const auto& entry) { return entry.first == job; });
  if (found != recent_.end()) {
    std::rotate(found, std::next(found), recent_.end());
  } else {
    recent_.erase(recent_.begin(), recent_.begin() + (recent_.size() == most_recent ? 1 : 0));
    recent_.emplace_back(job, std::make_shared<TaskCommands>(journal_.order(job)));
  }
  return recent_.back().second;
}

std::optional<Bytes> JobFiles::data_size(TaskId task) {
  return commands_of(task.job)->data_size(task.task);
}

void JobFiles::open(Ticket ticket, TaskId task) {
  Transfer& transfer = *(transfers_[ticket] = std::make_unique<Transfer>());
  transfer.task = task;
  transfer.commands = commands_of(task.job);
  const Order& order = transfer.commands->order();
  const bool held = order.home.empty();
  const fs::path home = held ? held_folder(order.token) : fs::path{order.home};
  transfer.inputs_folder = held ? home / "in" : home;
  transfer.outputs_folder = held ? home / "out" : home;
  transfer.staging_folder =
      home / fmt::format("{}{:016x}", staging_prefix, static_cast<std::uint64_t>(ticket));
  begin_output(transfer);
}

void JobFiles::begin_output(Transfer& transfer) {
  const TaskId task = transfer.task;
  if (!transfer.commands->order().command.outputs.empty()) {
    remove_tree(transfer.staging_folder);  // A broker that was killed may have begun on them.
  }
  transfer.output.emplace(transfer.staging_folder, [this, task](Kind kind, std::string_view bytes) {
    write_log(task, kind, bytes);
  });
  for (const Kind kind : {Kind::out, Kind::err}) {
    ::unlink(log_file(task, kind).c_str());  // The logs are those of the latest attempt.
  }
}

AttemptFiles::Packed JobFiles::pack(Ticket ticket) {
  Transfer& transfer = *transfers_.at(ticket);
  const Command command = transfer.commands->of(transfer.task);
  try {
    for (const std::string& input : command.inputs) {
      transfer.input.add_path(transfer.inputs_folder, input, StreamSource::Links::anywhere);
    }
  } catch (const std::runtime_error& error) {
    return {.problem = fmt::format("the input {}", error.what())};
  }
  return {.program = encode(command), .input_size = transfer.input.size()};
}

Payload JobFiles::read(Ticket ticket, Bytes offset, Bytes size) {
  Transfer& transfer = *transfers_.at(ticket);
  try {
    return {size, transfer.input.read(offset, size)};
  } catch (const std::runtime_error& error) {
    fail(ticket, transfer, error);
    return {};
  }
}

void JobFiles::append(Ticket ticket, const Payload& payload) {
  Transfer& transfer = *transfers_.at(ticket);
  try {
    if (!transfer.problem && !transfer.lacks_room) {
      transfer.output->append(payload.bytes);
    }
  } catch (const std::runtime_error& error) {
    is_disk_full(error) ? await_room(ticket, transfer, error) : fail(ticket, transfer, error);
  }
}

/// The resource still has all of the output, so what has come makes way for the journal.
void JobFiles::await_room(Ticket ticket, Transfer& transfer, const std::exception& error) {
  constexpr Duration longest_wait{30};
  log::warn("the output of job {} waits for space: {}",
            static_cast<std::uint64_t>(transfer.task.job), error.what());
  begin_output(transfer);
  transfer.lacks_room = true;
  transfer.pause = std::min(transfer.pause * 2, longest_wait);
  clock_.at(clock_.now() + transfer.pause, [this, ticket] {
    if (const auto open = transfers_.find(ticket); open != transfers_.end()) {
      open->second->lacks_room = false;
      events_.on_room(ticket);
    }
  });
}

bool JobFiles::lacks_room(Ticket ticket) const { return transfers_.at(ticket)->lacks_room; }

void JobFiles::fail(Ticket ticket, Transfer& transfer, const std::exception& error) {
  if (!transfer.problem) {
    transfer.problem = error.what();
    clock_.at(clock_.now(),
              [this, ticket, problem = *transfer.problem] { events_.on_failure(ticket, problem); });
  }
}

void JobFiles::write_log(TaskId task, Kind kind, std::string_view bytes) const {
  const fs::path file = log_file(task, kind);
  fs::create_directories(file.parent_path());
  File{file, O_WRONLY | O_CREAT | O_APPEND}.write(bytes);
  events_.on_log();
}

std::optional<std::string> JobFiles::deliver(Ticket ticket, bool succeeded) {
  const Transfer& transfer = *transfers_.at(ticket);
  if (transfer.problem || !succeeded || transfer.output->paths().empty()) {
    return transfer.problem;
  }
  const TaskCommands& commands = *transfer.commands;
  const auto outputs = commands.expanded(commands.order().command.outputs, transfer.task.task);
  const auto was_asked_for = [&](const fs::path& path) { return is_declared(path, outputs); };
  if (!transfer.output->whole() || !std::ranges::all_of(transfer.output->paths(), was_asked_for)) {
    return "the resource sent other files than the job's outputs";
  }
  try {
    transfer.output->move_to(transfer.outputs_folder);
    return std::nullopt;
  } catch (const std::runtime_error& error) {
    return fmt::format("cannot put the outputs in place: {}", error.what());
  }
}

void JobFiles::discard(Ticket ticket) { transfers_.extract(ticket).mapped()->output->discard(); }

}  // namespace gridq::live
