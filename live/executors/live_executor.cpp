#include "live/executors/live_executor.hpp"

#include <fmt/core.h>

#include "messages/codec.hpp"

namespace gridq::live {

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
             std::move(log)) {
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

void Staging::add_outputs(Ending ending, std::function<void(Ending)> then) {
  if (!ending.succeeded() || command.outputs.empty()) {
    then(std::move(ending));
    return;
  }
  output.add_files(
      [root = private_folder, paths = command.outputs, version = stream_version] {
        return list_tree(root, paths, {.stream_version = version});
      },
      stream_version,
      [ending, then = std::move(then)](const std::optional<DiskFailure>& failure) {
        then(failure ? Ending{Ending::Kind::files_failed, 0, "the output " + failure->message}
                     : ending);
      });
}

void Staging::remove(fs::path folder) const {
  queue.run([folder = std::move(folder), last_owner = sink] { remove_tree(folder); });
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

bool LiveExecutor::store_input(Ticket ticket) {
  Staging& staging = staging_of(ticket);
  if (!staging.has_private_folder() || !staging.problem.empty()) {
    return true;
  }
  return staging.input.finish([sink = staging.sink, outputs = staging.command.outputs] {
    fs::create_directories(sink->root());
    const fs::path root = fs::canonical(sink->root());
    for (const std::string& path : outputs) {
      const fs::path folder = (root / inside_path(path).value_or("")).parent_path();
      if (is_within(fs::weakly_canonical(folder), root)) {
        fs::create_directories(folder);
      }
    }
    sink->finish();
  });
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
