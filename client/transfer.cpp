#include "client/transfer.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <climits>

#include "live/files/delivery.hpp"
#include "live/files/disk_errors.hpp"
#include "live/files/stream_source.hpp"
#include "live/system/machine.hpp"

namespace gridq {
namespace {

/// A reader that has stalled must not keep Ctrl-C from being seen.
void write_patiently(Client& client, const live::File& file, std::string_view bytes) {
  constexpr int between_looks_ms = 100;
  while (!bytes.empty()) {
    if (pollfd room{file.descriptor(), POLLOUT, 0}; ::poll(&room, 1, between_looks_ms) == 0) {
      client.pause(Duration{0.001});
      continue;
    }
    const std::string_view part = bytes.substr(0, PIPE_BUF);
    file.write(part);
    bytes.remove_prefix(part.size());
  }
}

void send_inputs(Client& client, const Order& order, const std::set<std::string>& paths,
                 const SpooledStdin* input) {
  constexpr Bytes per_request{500'000};
  const std::uint8_t version = client.ask<Done>(Upload{order.token}).stream_version;
  live::FileTree tree = live::list_tree(order.home, {paths.begin(), paths.end()}, {true, version});
  if (input != nullptr) {
    tree.push_back(input->entry());
  }
  const live::StreamSource source{std::move(tree), version};
  for (Bytes offset; offset < source.size(); offset += per_request) {
    std::string bytes = source.read(offset, per_request);
    client.ask<Done>(Upload{order.token, offset, std::move(bytes)});
  }
}

}  // namespace

void upload(Client& client, const Order& order, const std::set<std::string>& paths,
            const SpooledStdin* input) {
  constexpr int most_tries = 5;
  for (int tries = 1;; ++tries) {
    try {
      send_inputs(client, order, paths, input);
      return;
    } catch (const live::SpoiledFiles& error) {
      if (tries == most_tries) {
        throw std::runtime_error(std::string{"the input "} + error.what());
      }
      client.pause(Duration{1});
    }
  }
}

bool is_recent_broker(Client& client) {
  return client.ask<Done>(Upload{live::random_token()}).command_version >= pipeline_commands;
}

std::size_t fetch_outputs(Client& client, JobId job, const fs::path& folder) {
  live::StreamSink sink{folder / (std::string{live::staging_prefix} + live::random_token())};
  try {
    Output part{.more = true};
    for (Bytes offset; part.more; offset += Bytes{part.out.size()}) {
      part = client.ask<Output>(Fetch{job, offset, links_and_times});
      sink.append(part.out);
    }
    sink.finish();
    sink.sync();
    if (!sink.items().empty()) {
      // A link right in the folder is taken to be the user's own, such as one to a larger disk.
      live::move_into_place(sink, folder, live::NamedPaths{live::names_in(sink.root())});
    }
  } catch (...) {
    live::remove_tree(sink.root());
    throw;
  }
  live::remove_tree(sink.root());
  return static_cast<std::size_t>(std::ranges::count(sink.items(), live::RecordHeader::Kind::file,
                                                     &live::StreamSink::Item::kind));
}

void relay(Client& client, TaskId task, bool follow, std::uint32_t attempt) {
  const live::File out{::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3), "the output"};
  const live::File err{::fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 3), "the errors"};
  Read read{.task = task, .follow = follow, .only = attempt};
  for (bool more = true; more;) {
    const auto output = client.ask<Output>(read);
    if (attempt == 0 && output.attempt != read.attempt) {
      if (read.out_offset + read.err_offset > Bytes{}) {
        err.write("gridq: the task was started again; its new output follows\n");
      }
      read = {.task = task, .attempt = output.attempt, .follow = follow};
    }
    write_patiently(client, out, output.out);
    write_patiently(client, err, output.err);
    read.out_offset += Bytes{output.out.size()};
    read.err_offset += Bytes{output.err.size()};
    more = output.more;
  }
}

}  // namespace gridq
