#include "live/executors/live_executor.hpp"

#include <fmt/core.h>

#include "live/executors/task_program.hpp"
#include "messages/codec.hpp"

namespace gridq::live {

namespace {

void make_parents(const fs::path& private_folder, const std::vector<std::string>& paths) {
  const fs::path root = fs::canonical(private_folder);
  for (const std::string& path : paths) {
    const fs::path parent = inside_path(path).value_or("").parent_path();
    if (parent.native().find_first_of("*?") == std::string::npos &&
        is_within(fs::weakly_canonical(root / parent), root)) {
      fs::create_directories(root / parent);
    }
  }
}

}  // namespace

Staging::Staging(LiveExecutor& executor, const Dispatch& dispatch, fs::path folder, fs::path log)
    : command(decode<Command>(dispatch.program).value_or(Command{})),
      private_folder(std::move(folder)),
      stream_version(dispatch.stream_version),
      queue(executor.disk()),
      sink(std::make_shared<StreamSink>(private_folder)),
      input(queue, [to = sink](std::string_view& bytes) { to->consume(bytes); },
            {[&executor, ticket = ticket_of(dispatch.attempt)] { executor.on_change(ticket); },
             [&executor, ticket = ticket_of(dispatch.attempt)](Bytes offset) {
               executor.resource().on_disk_room(ticket, offset);
             }}),
      output(queue,
             {[&executor, ticket = ticket_of(dispatch.attempt)] { executor.on_change(ticket); },
              [&executor, ticket = ticket_of(dispatch.attempt)](const DiskFailure& failure) {
                executor.on_unreadable(ticket, failure);
              }},
             std::move(log)),
      cache_work(queue, [] {}),
      owner(executor) {
  if (stream_version >= local_files) {
    sink->accept_local_files();
  }
  if (!dispatch.cacheable.empty() && executor.cache_) {
    cached = std::make_shared<CachedInputs>(executor.cache_, dispatch.cacheable, private_folder);
  } else if (!dispatch.cacheable.empty()) {
    problem = "this resource has no cache any more";
  }
  if (command.arguments.empty() && command.image.empty()) {
    problem = "the command is malformed";
  }
}

void Staging::open() const {
  if (!problem.empty()) {
    throw std::runtime_error(problem);
  }
  if (input.failure()) {
    throw std::runtime_error(input.failure()->message);
  }
}

void Staging::place_cached(std::function<void()> then) {
  if (!cached || !problem.empty() || input.failure()) {
    then();
    return;
  }
  cache_work.run([cached = cached] { cached->place(); },
                 [this, then = std::move(then)](const std::optional<DiskFailure>& failure) {
                   problem = failure ? "the input " + failure->message : "";
                   then();
                 });
}

void Staging::add_outputs(Ending ending, std::function<void(Ending)> then) {
  is_listed = false;
  const std::vector<std::string> outputs =
      ending.succeeded() ? command.outputs : std::vector<std::string>{};
  if (outputs.empty() && command.checkpoints.empty() && !cached) {
    then(std::move(ending));
    return;
  }
  const auto list = [root = private_folder, outputs, checkpoints = command.checkpoints,
                     version = stream_version, cached = cached, made = made] {
    FileTree tree = list_matching(root, outputs, checkpoints, {.stream_version = version});
    if (cached) {
      cached->hand_back(tree);
    }
    made->clear();
    std::ranges::copy_if(tree, std::back_inserter(*made), [](const TreeEntry& entry) {
      return entry.kind == RecordHeader::Kind::file && entry.stamp.size >= smallest_cached_file;
    });
    return tree;
  };
  output.add_files(
      list, stream_version,
      [this, ending, then = std::move(then)](const std::optional<DiskFailure>& failure) {
        is_listed = true;
        if (failure && ending.succeeded()) {
          add_outputs({Ending::Kind::files_failed, 0, "the output " + failure->message}, then);
        } else {
          then(ending);
        }
      });
}

void Staging::remove(fs::path folder) const {
  const std::shared_ptr<InputCache> cache = owner.cache_;
  FileTree kept = is_listed && cache && cache->limit() > Bytes{} ? *made : FileTree{};
  for (const TreeEntry& file : kept) {
    cache->expect(file.stamp.size);
  }
  if (cached || !kept.empty()) {
    queue.run(
        [cache, cached = cached, kept = std::move(kept)] {
          if (cached) {
            cached->release();
          }
          for (const TreeEntry& file : kept) {
            cache->keep(file);
          }
        },
        [&executor = owner](const auto& /*error*/) { executor.on_cache_change(); });
  }
  queue.run([folder = std::move(folder), last_owner = sink, has_script = !command.script.empty()] {
    remove_tree(folder);
    if (has_script) {
      remove_tree(script_folder(last_owner->root()));
    }
  });
}

void LiveExecutor::attach(Resource& resource) {
  resource_ = &resource;
  adopt_left();
}

void LiveExecutor::append(Ticket ticket, const Payload& payload) {
  if (Staging& staging = staging_of(ticket); staging.problem.empty()) {
    staging.input.append(payload.bytes);
  }
}

std::optional<std::vector<std::uint32_t>> LiveExecutor::wanted_files(Ticket ticket) {
  Staging& staging = staging_of(ticket);
  if (!staging.problem.empty()) {
    return std::vector<std::uint32_t>{};
  }
  if (staging.wanted || staging.cache_work.busy() || awaiting_cache_.contains(ticket)) {
    return staging.wanted;
  }
  const auto answer = std::make_shared<std::optional<std::vector<std::uint32_t>>>();
  staging.cache_work.run([answer, cached = staging.cached] { *answer = cached->claim(); },
                         [this, &staging, ticket, answer,
                          changes = cache_changes_](const std::optional<DiskFailure>& failure) {
                           staging.wanted = *answer;
                           if (failure) {
                             staging.problem = failure->message;
                           } else if (!*answer && changes == cache_changes_) {
                             awaiting_cache_.insert(ticket);
                             return;
                           }
                           on_change(ticket);
                         });
  return std::nullopt;
}

void LiveExecutor::on_cache_change() {
  ++cache_changes_;
  for (const Ticket ticket : std::exchange(awaiting_cache_, {})) {
    on_change(ticket);
  }
}

bool LiveExecutor::store_input(Ticket ticket) {
  Staging& staging = staging_of(ticket);
  if (!staging.has_files() || !staging.problem.empty()) {
    return true;
  }
  const bool is_stored = staging.input.finish(
      [sink = staging.sink, command = staging.command, cached = staging.cached] {
        fs::create_directories(sink->root());
        make_parents(sink->root(), command.outputs);
        make_parents(sink->root(), command.checkpoints);
        write_script(command, sink->root());
        sink->finish();
        if (cached) {
          cached->admit();
        }
      });
  if (is_stored && staging.wanted && !staging.wanted->empty()) {
    on_cache_change();
  }
  return is_stored;
}

std::string LiveExecutor::disk_trouble(Ticket ticket) const {
  const Staging& staging = staging_of(ticket);
  return staging.input.trouble().empty() ? staging.output.trouble() : staging.input.trouble();
}

Bytes LiveExecutor::read_ahead(Ticket ticket, Bytes offset, Bytes end) {
  return std::min(staging_of(ticket).output.read_ahead(offset), end);
}

Payload LiveExecutor::read(Ticket ticket, Bytes offset, Bytes size) {
  return staging_of(ticket).output.read(offset, size);
}

void LiveExecutor::on_change(Ticket ticket) {
  loop_.soon([this, ticket] {
    on_log_room(ticket);
    resource_->on_spool_change(ticket);
  });
}

void LiveExecutor::on_unreadable(Ticket ticket, const DiskFailure& failure) {
  loop_.soon([this, ticket, problem = "the output " + failure.message] {
    resource_->on_output_lost(ticket, problem);
  });
}

}  // namespace gridq::live
