#include "client/transfer.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <climits>

#include "live/files/stream_sink.hpp"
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

}  // namespace

void upload(Client& client, const Order& order, const std::set<std::string>& paths) {
  constexpr Bytes per_request{500'000};
  live::StreamSource source;
  for (const std::string& path : paths) {
    source.add_path(order.home, path, live::StreamSource::Links::anywhere);
  }
  for (Bytes offset; offset < source.size(); offset += per_request) {
    client.ask<Done>(Upload{order.token, offset, source.read(offset, per_request)});
  }
}

std::size_t fetch_outputs(Client& client, JobId job, const fs::path& folder) {
  live::StreamSink sink{folder / (std::string{live::staging_prefix} + live::random_token())};
  try {
    Output part{.more = true};
    for (Bytes offset; part.more; offset += Bytes{part.out.size()}) {
      part = client.ask<Output>(Fetch{job, offset});
      sink.append(part.out);
    }
    sink.move_to(folder);
  } catch (...) {
    sink.discard();
    throw;
  }
  sink.discard();
  return static_cast<std::size_t>(std::ranges::count_if(
      sink.paths(), [&](const fs::path& path) { return fs::is_regular_file(folder / path); }));
}

void relay(Client& client, TaskId task, bool follow) {
  const live::File out{::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3), "the output"};
  const live::File err{::fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 3), "the errors"};
  Read read{.task = task, .follow = follow};
  for (bool more = true; more;) {
    const auto output = client.ask<Output>(read);
    if (output.attempt != read.attempt) {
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
