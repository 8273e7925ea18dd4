#include "live/broker/job_files.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "live/broker/edits.hpp"
#include "live/broker/task_logs.hpp"
#include "live/files/delivery.hpp"
#include "live/files/incoming_stream.hpp"
#include "live/files/input_cache.hpp"
#include "live/files/local_copy.hpp"
#include "live/files/outgoing_stream.hpp"
#include "live/system/log.hpp"
#include "messages/codec.hpp"

namespace gridq::live {

/// What the disk threads need for an attempt's output.
struct JobFiles::Arrival {
  /// `staging` is beside the outputs' destination, so that a rename puts them there whole.
  Arrival(std::string log_stem, Ticket ticket, std::uint32_t earlier, fs::path staging)
      : logs(std::move(log_stem), ticket, earlier),
        sink(std::move(staging), {[this](auto kind, auto bytes) { logs.write(kind, bytes); },
                                  [this](Bytes size) { logs.on_record(size); }}) {}

  void deliver(const fs::path& destination, const NamedPaths& outputs, bool is_own) {
    const auto was_asked_for = [&](const StreamSink::Item& item) {
      return outputs.holds(item.path) &&
             (item.kind != RecordHeader::Kind::link || !outputs.leads_to_one(item.path));
    };
    if (!std::ranges::all_of(sink.items(), was_asked_for)) {
      throw std::runtime_error("the resource sent other files than the job's outputs");
    }
    if (!is_synced) {
      sink.finish();
      sink.sync();
      is_synced = true;
      note_large_files();
    }
    if (!is_abandoned) {
      move_into_place(sink, destination, is_own ? outputs : NamedPaths{});
      remove_tree(sink.root());
    }
  }

  void note_large_files() {
    for (const StreamSink::Item& item : sink.items()) {
      if (const Bytes size = item.kind == RecordHeader::Kind::file
                                 ? FileStamp::at(sink.root() / item.path).size
                                 : Bytes{};
          size >= smallest_cached_file) {
        large_files.emplace_back(item.path, size);
      }
    }
  }

  TaskLogs logs;
  /// The loop reads them once the outputs are stored.
  std::vector<std::pair<std::string, Bytes>> large_files;
  StreamSink sink;
  bool is_synced = false;
  std::atomic<bool> is_abandoned = false;
};

struct JobFiles::Transfer {
  Transfer(JobFiles& files, Ticket own_ticket, DiskQueue own_queue,
           std::shared_ptr<Arrival> arriving)
      : ticket(own_ticket),
        queue(std::move(own_queue)),
        arrival(std::move(arriving)),
        input(queue,
              {[this, &files] { files.on_change(ticket); },
               [this, &files](const auto& failure) { files.fail(ticket, failure, "the input"); }}),
        output(queue, [to = arrival](std::string_view& bytes) { to->sink.consume(bytes); },
               {[this, &files] { files.on_change(ticket); },
                [this, &files](Bytes offset) { files.events_.on_room(ticket, offset); }}),
        timers(queue.loop()) {}

  const Order& order() const { return commands->order(); }
  std::vector<std::string> expanded(const std::vector<std::string>& paths) const {
    return commands->expanded(paths, task.task);
  }

  Ticket ticket;
  DiskQueue queue;
  std::shared_ptr<Arrival> arrival;
  OutgoingStream input;
  IncomingStream output;
  Timers timers;
  TaskId task;
  std::shared_ptr<const TaskCommands> commands;
  /// The loop reads it once the input is listed.
  std::shared_ptr<Cacheable> cacheable = std::make_shared<Cacheable>();
  bool has_told_inputs = false;
  bool is_stored = false;
  bool is_listed = false;
  bool has_failed = false;
  bool has_warned = false;
};

JobFiles::JobFiles(DiskThreads& disk, fs::path folder, SqliteJournal& journal, Events events)
    : disk_(disk), folder_(std::move(folder)), journal_(journal), events_(std::move(events)) {}

JobFiles::~JobFiles() {
  while (!opened_.empty()) {
    discard(opened_.begin()->first);
  }
}

fs::path JobFiles::log_folder(JobId job) const {
  return fmt::format("{}/logs/{}", folder_.native(), static_cast<std::uint64_t>(job));
}

std::string JobFiles::log_stem(TaskId task) const {
  return fmt::format("{}/{}", log_folder(task.job).native(), task.task);
}

fs::path JobFiles::log_file(TaskId task, RecordHeader::Kind kind, std::uint32_t earlier) const {
  return log_stem(task) + (earlier > 0 ? fmt::format(".{}", earlier) : "") +
         (kind == RecordHeader::Kind::out ? ".out" : ".err");
}

bool JobFiles::has_stale_logs(Ticket ticket) const {
  const Transfer* const transfer = find_transfer(ticket);
  return transfer != nullptr && transfer->arrival->logs.are_stale();
}

const std::string& JobFiles::trouble(Ticket ticket) const {
  static const std::string none;
  const Transfer* const transfer = find_transfer(ticket);
  return transfer != nullptr ? transfer->output.trouble() : none;
}

std::string JobFiles::trouble() const {
  std::string first;
  for (const auto& [ticket, opened] : opened_) {
    const std::string& own = trouble(ticket);
    first = first.empty() || (!own.empty() && own < first) ? own : first;
  }
  return first;
}

JobFiles::RecentJob& JobFiles::recent(JobId job) {
  constexpr std::size_t most_recent = 8;
  if (const auto found = std::ranges::find(recent_, job, &RecentJob::id); found != recent_.end()) {
    std::rotate(found, std::next(found), recent_.end());
    return recent_.back();
  }
  recent_.erase(recent_.begin(), recent_.begin() + (recent_.size() == most_recent ? 1 : 0));
  auto commands = std::make_shared<TaskCommands>(journal_.order(job));
  const Command& command = commands->order().command;
  std::error_code unreadable;
  const bool is_bare = !takes_files(command) && command.outputs.empty() &&
                       !fs::exists(log_folder(job), unreadable) && !unreadable;
  return recent_.emplace_back(RecentJob{job, std::move(commands), is_bare});
}

std::optional<Bytes> JobFiles::data_size(TaskId task) {
  return recent(task.job).commands->data_size(task.task);
}

void JobFiles::open(Ticket ticket, TaskId task) {
  const RecentJob& job = recent(task.job);
  opened_[ticket] = {task, job.commands};
  if (!job.is_bare || retiring_.contains(task)) {
    transfer_of(ticket);
  }
}

JobFiles::Transfer& JobFiles::transfer_of(Ticket ticket) {
  Opened& opened = opened_.at(ticket);
  if (opened.transfer) {
    return *opened.transfer;
  }
  const TaskId task = opened.task;
  const Order& order = opened.commands->order();
  if (const auto job = std::ranges::find(recent_, task.job, &RecentJob::id); job != recent_.end()) {
    job->is_bare = false;
  }
  const fs::path home = order.home.empty() ? held_folder(order.token) : fs::path{order.home};
  auto arrival = std::make_shared<Arrival>(
      log_stem(task), ticket, journal_.trails().last_ended(task),
      home / fmt::format("{}{:016x}", staging_prefix, static_cast<std::uint64_t>(ticket)));
  const auto earlier = retiring_.find(task);
  if (earlier != retiring_.end()) {
    arrival->logs.set_stale();
  }
  if (opened.reads_local_files) {
    arrival->sink.accept_local_files();
  }
  opened.transfer = std::make_unique<Transfer>(
      *this, ticket, earlier != retiring_.end() ? earlier->second : DiskQueue{disk_},
      std::move(arrival));
  opened.transfer->task = task;
  opened.transfer->commands = opened.commands;
  return *opened.transfer;
}

/// The logs are those of the latest attempt. If this fails, the first write tries again.
void JobFiles::trim_logs(Transfer& transfer) {
  if (transfer.arrival->logs.are_stale()) {
    transfer.queue.run([arrival = transfer.arrival] { arrival->logs.trim(); });
  }
}

void JobFiles::resume(Ticket ticket) {
  Transfer& transfer = transfer_of(ticket);
  transfer.arrival->logs.resume();
  transfer.arrival->sink.accept_local_files();  // The last broker may have allowed them.
  transfer.output.skip(transfer.arrival->logs.kept());
  trim_logs(transfer);
}

bool JobFiles::list_input(Ticket ticket, std::uint8_t stream_version, Bytes cache) {
  if (Opened& opened = opened_.at(ticket); !opened.transfer) {
    opened.reads_local_files = stream_version >= local_files;
    return true;
  }
  Transfer& transfer = transfer_of(ticket);
  if (std::exchange(transfer.is_listed, true)) {
    return true;
  }
  if (stream_version >= local_files) {
    transfer.arrival->sink.accept_local_files();
  }
  trim_logs(transfer);
  if (!takes_files(transfer.order().command)) {
    return true;
  }
  std::vector<fs::path> pruned;
  for (const HeldOutputs& earlier : transfer.order().earlier) {
    if (!journal_.job_with(earlier.token)) {
      pruned.push_back(held_folder(earlier.token));
    }
  }
  const auto list = [commands = transfer.commands, held = held_folder(), pruned, stream_version,
                     task = transfer.task.task, cache, digests = digests_,
                     cacheable = transfer.cacheable] {
    // A retry shares the folder of the job that it repeats, and outlasts it.
    if (!std::ranges::all_of(pruned, [](const fs::path& folder) { return fs::exists(folder); })) {
      throw std::runtime_error("of an earlier job's making is no longer kept; see keep_for");
    }
    StreamSource source{list_attempt_inputs(held, *commands, task, stream_version), stream_version};
    *cacheable = Cacheable::among(source, cache, *digests);
    return source;
  };
  transfer.input.add_files(list, [this, &transfer](const auto& failure) {
    if (failure) {
      fail(transfer.ticket, *failure, "the input");
    } else {
      transfer.timers.after({},
                            [this, ticket = transfer.ticket] { events_.on_input_listed(ticket); });
    }
  });
  return false;
}

AttemptFiles::Packed JobFiles::pack(Ticket ticket) {
  const Opened& opened = opened_.at(ticket);
  Command command = opened.commands->of(opened.task);
  follow_edits(command, opened.commands->order().terms, events_.terms_of(opened.task.job));
  Packed packed{.program = encode(command)};
  if (opened.transfer) {
    packed.input_size = opened.transfer->input.size();
    packed.cacheable = opened.transfer->cacheable->files;
  }
  return packed;
}

Bytes JobFiles::narrow_input(const Wanted& wanted) {
  Transfer& transfer = transfer_of(wanted.ticket);
  transfer.input.leave_out(transfer.cacheable->entries_not_in(wanted));
  return transfer.input.size();
}

std::string_view JobFiles::file_view() const { return own_file_view(); }

std::vector<KeyedFile> JobFiles::take_large_files(Ticket ticket) {
  if (find_transfer(ticket) == nullptr) {
    return {};
  }
  Transfer& transfer = transfer_of(ticket);
  std::vector<KeyedFile> files;
  if (!std::exchange(transfer.has_told_inputs, true)) {
    for (const CacheableFile& input : transfer.cacheable->files) {
      files.push_back(keyed_file(transfer.order(), input.name, input.size));
    }
  }
  if (transfer.is_stored) {
    for (const auto& [path, size] : std::exchange(transfer.arrival->large_files, {})) {
      files.push_back(keyed_file(transfer.order(), path, size));
    }
  }
  return files;
}

std::vector<std::uint64_t> JobFiles::input_keys(TaskId task) {
  const std::shared_ptr<const TaskCommands> commands = recent(task.job).commands;
  const Order& order = commands->order();
  std::vector<std::uint64_t> keys;
  for (const auto* paths : {&order.command.inputs, &order.command.checkpoints}) {
    for (const std::string& path : commands->expanded(*paths, task.task)) {
      keys.push_back(path_key(order, path));
    }
  }
  return keys;
}

Bytes JobFiles::read_ahead(Ticket ticket, Bytes offset, Bytes end) {
  return std::min(transfer_of(ticket).input.read_ahead(offset), end);
}

void JobFiles::rewind(Ticket ticket) { transfer_of(ticket).input.rewind(); }

Payload JobFiles::read(Ticket ticket, Bytes offset, Bytes size) {
  return transfer_of(ticket).input.read(offset, size);
}

void JobFiles::append(Ticket ticket, const Payload& payload) {
  transfer_of(ticket).output.append(payload.bytes);
}

bool JobFiles::is_behind(Ticket ticket) const {
  const Transfer* const transfer = find_transfer(ticket);
  return transfer != nullptr && transfer->output.is_behind();
}

Bytes JobFiles::kept(Ticket ticket) const {
  const Transfer* const transfer = find_transfer(ticket);
  return transfer != nullptr ? transfer->arrival->logs.kept() : Bytes{};
}

void JobFiles::on_change(Ticket ticket) {
  Transfer& transfer = transfer_of(ticket);
  if (!transfer.output.trouble().empty() && !std::exchange(transfer.has_warned, true)) {
    log::warn("the output of job {} waits: {}", static_cast<std::uint64_t>(transfer.task.job),
              transfer.output.trouble());
  }
  if (const std::optional<DiskFailure>& failure = transfer.output.failure()) {
    fail(ticket, *failure, "cannot put the outputs in place:");
  }
  transfer.timers.after({}, [this, ticket] { events_.on_change(ticket); });
}

void JobFiles::fail(Ticket ticket, const DiskFailure& failure, std::string_view context) {
  /// A file that is being written needs some time to come to rest.
  constexpr Duration before_new_attempt{1};
  Transfer& transfer = transfer_of(ticket);
  if (std::exchange(transfer.has_failed, true)) {
    return;
  }
  const bool again = failure.remedy == DiskFailure::Remedy::new_attempt;
  const Ending ending{again ? Ending::Kind::launch_failed : Ending::Kind::files_failed, 0,
                      fmt::format("{} {}", context, failure.message)};
  transfer.timers.after(again ? before_new_attempt : Duration{},
                        [this, ticket, ending] { events_.on_failure(ticket, ending); });
}

bool JobFiles::store_output(Ticket ticket, bool succeeded) {
  if (find_transfer(ticket) == nullptr) {
    return true;
  }
  Transfer& transfer = transfer_of(ticket);
  const Order& order = transfer.order();
  std::vector<std::string> paths = order.command.checkpoints;
  if (succeeded) {
    paths.insert(paths.end(), order.command.outputs.begin(), order.command.outputs.end());
  }
  const bool has_files = !paths.empty();
  DiskQueue::Work last_step;
  if (has_files || transfer.arrival->logs.are_stale()) {
    const bool is_own = !order.home.empty();
    last_step = [arrival = transfer.arrival, has_files, is_own,
                 destination = is_own ? fs::path{order.home} : held_folder(order.token) / "out",
                 outputs = transfer.expanded(paths)] {
      if (arrival->logs.are_stale()) {
        arrival->logs.trim();
      }
      if (has_files) {
        arrival->deliver(destination, NamedPaths::with_globs(outputs), is_own);
      }
    };
  }
  transfer.is_stored = transfer.output.finish(std::move(last_step)) && !transfer.output.failure();
  return transfer.is_stored;
}

/// A failure has ended the attempt before it comes to this.
std::optional<std::string> JobFiles::deliver(Ticket /*ticket*/, bool /*succeeded*/) { return {}; }

void JobFiles::discard(Ticket ticket) {
  std::unique_ptr<Transfer> transfer = std::move(opened_.extract(ticket).mapped().transfer);
  if (!transfer) {
    return;
  }
  const DiskQueue queue = transfer->queue;
  const bool has_outputs =
      !transfer->order().command.outputs.empty() || !transfer->order().command.checkpoints.empty();
  if (queue.unused() && !has_outputs) {
    return;
  }
  const auto retiring = retiring_.emplace(transfer->task, queue);
  std::shared_ptr<Arrival> arrival = transfer->arrival;
  arrival->is_abandoned = true;
  transfer.reset();
  queue.run(
      [arrival = std::move(arrival), has_outputs] {
        if (has_outputs || !arrival->sink.items().empty()) {
          remove_tree(arrival->sink.root());
        }
      },
      [this, retiring](const auto& /*error*/) { retiring_.erase(retiring); });
}

}  // namespace gridq::live
