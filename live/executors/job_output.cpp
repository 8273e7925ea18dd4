#include "live/executors/job_output.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include "base/units.hpp"

#include "base/strings.hpp"

namespace gridq::live {

JobOutput::JobOutput(StreamSink::LogWriter write_log, Bytes limit)
    : write_log_(std::move(write_log)),
      limit_(limit),
      channels_{Channel{RecordHeader::Kind::out, Pipe::make()},
                Channel{RecordHeader::Kind::err, Pipe::make()}} {}

JobOutput::JobOutput(StreamSink::LogWriter write_log, Bytes limit, const Handed& handed)
    : JobOutput(std::move(write_log), limit) {
  seen_ = handed.seen;
  for (std::size_t i = 0; i < channels_.size(); ++i) {
    if (::dup3(handed.readers.at(i), channels_.at(i).pipe.reader.descriptor(), O_CLOEXEC) < 0) {
      throw_errno("cannot take over a job's output");
    }
  }
}

void JobOutput::start(Loop& loop, const std::function<void()>& on_growth) {
  loop_ = &loop;
  on_growth_ = on_growth;
  for (Channel& channel : channels_) {
    channel.pipe.writer = {};
    ::fcntl(channel.pipe.reader.descriptor(), F_SETFL, O_NONBLOCK);
    watch(channel);
  }
}

void JobOutput::watch(Channel& channel) {
  channel.watch = loop_->on_readable(channel.pipe.reader.descriptor(), [this, &channel] {
    if (read_some(channel)) {
      on_growth_();
    }
  });
}

void JobOutput::set_held(bool held) {
  for (Channel& channel : channels_) {
    if (held && channel.watch) {
      channel.is_held = true;
      channel.watch.reset();
    } else if (!held && std::exchange(channel.is_held, false)) {
      watch(channel);
    }
  }
}

void JobOutput::note(std::string_view text) {
  notes_ += fmt::format("[gridq: {}]\n", printable(text));
}

std::string JobOutput::finish() {
  // A process that got away could write for ever; a pipe holds at most 16 such reads.
  constexpr int most_reads = 64;
  set_held(false);
  for (Channel& channel : channels_) {
    for (int reads = 0; reads < most_reads && channel.watch && read_some(channel); ++reads) {
    }
    channel.watch.reset();
  }
  if (!notes_.empty() && problem_.empty()) {
    keep(RecordHeader::Kind::err, std::exchange(notes_, {}));
  }
  return problem_;
}

bool JobOutput::read_some(Channel& channel) {
  static std::array<char, 65536> block;
  const ssize_t size = ::read(channel.pipe.reader.descriptor(), block.data(), block.size());
  if (size == 0) {
    channel.watch.reset();
  }
  if (size > 0 && problem_.empty()) {
    keep(channel.kind, {block.data(), static_cast<std::size_t>(size)});
  }
  return size > 0;
}

void JobOutput::keep(RecordHeader::Kind kind, std::string_view bytes) {
  if (kind == RecordHeader::Kind::err) {
    constexpr std::size_t remembered = 400;
    last_errors_ += bytes.substr(bytes.size() - std::min(bytes.size(), remembered));
    last_errors_.erase(0, last_errors_.size() - std::min(last_errors_.size(), remembered));
  }
  if (seen_ > limit_) {
    return;
  }
  const Bytes room = limit_ - seen_;
  seen_ += Bytes{bytes.size()};
  try {
    write_log_(kind, bytes.substr(0, room.value()));
    if (seen_ > limit_) {
      write_log_(RecordHeader::Kind::err,
                 fmt::format("\n[gridq: output truncated at {}; see --log-limit]\n",
                             gridq::to_text(limit_)));
    }
  } catch (const std::system_error& error) {
    problem_ = error.what();
  }
}

std::string JobOutput::last_words() const {
  const std::string_view said = trim(last_errors_);
  return std::string{said.substr(said.rfind('\n') + 1)};
}

}  // namespace gridq::live
