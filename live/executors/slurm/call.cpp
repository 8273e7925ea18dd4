#include "live/executors/slurm/call.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "base/strings.hpp"
#include "base/units.hpp"
#include "live/executors/endings.hpp"
#include "live/system/slurm_path.hpp"
#include "live/system/spawn.hpp"

namespace gridq::live::slurm {

Call::Call(Loop& loop, const Words& command, Duration patience,
           std::function<void(const Answer&)> on_answer)
    : program_(command.front()), on_answer_(std::move(on_answer)), timers_(loop) {
  try {
    start(loop, command);
  } catch (const ProgramError& error) {
    give({.failure = Failure::refusal, .problem = error.what()});
    return;
  } catch (const std::system_error& error) {
    give({.failure = Failure::passing, .problem = error.what()});
    return;
  }
  timers_.after(patience, [this, patience] {
    give({.failure = Failure::passing,
          .problem = fmt::format("{} gave no answer in {}", program_, gridq::to_text(patience))});
  });
}

Call::~Call() {
  if (process_ != 0) {
    ::kill(-process_, SIGKILL);
    ::waitpid(process_, nullptr, 0);
  }
}

void Call::start(Loop& loop, const Words& command) {
  static const Words environment = command_environment();
  Pipe out = Pipe::make();
  Pipe err = Pipe::make();
  Words real = command;
  real.front() = find_real_slurm(program_);
  if (real.front().empty()) {
    throw ProgramError(ENOENT, "Slurm's " + program_ + " is no longer on the PATH");
  }
  process_ = spawn({real, environment, "/", out.writer.descriptor(), err.writer.descriptor()});
  channels_[0].reader = std::move(out.reader);
  channels_[1].reader = std::move(err.reader);
  for (Channel& channel : channels_) {
    ::fcntl(channel.reader.descriptor(), F_SETFL, O_NONBLOCK);
    channel.watch =
        loop.on_readable(channel.reader.descriptor(), [this, &channel] { read_some(channel); });
  }
}

void Call::read_some(Channel& channel) {
  std::array<char, 16384> block{};
  const ssize_t size = ::read(channel.reader.descriptor(), block.data(), block.size());
  if (size > 0) {
    channel.text.append(block.data(), static_cast<std::size_t>(size));
  } else if (size == 0) {
    channel.watch.reset();
    if (!channels_[0].watch && !channels_[1].watch) {
      on_closed();
    }
  }
}

void Call::on_closed() {
  int status = 0;
  ::waitpid(std::exchange(process_, 0), &status, 0);
  const Ending ending = ending_of(status);
  const std::string_view errors = trim(channels_[1].text);
  if (ending.succeeded()) {
    give({.out = std::move(channels_[0].text)});
  } else if (ending.kind == Ending::Kind::signalled) {
    give({.failure = Failure::passing, .problem = program_ + " was " + ending.detail});
  } else {
    give({.failure = failure_in(errors),
          .problem = errors.empty() ? fmt::format("{} exited with {}", program_, ending.code)
                                    : fmt::format("{}", fmt::join(split_lines(errors), "; "))});
  }
}

void Call::give(Answer answer) {
  timers_.cancel_all();
  for (Channel& channel : channels_) {
    channel.watch.reset();
  }
  timers_.after({}, [tell = std::move(on_answer_), answer = std::move(answer)] { tell(answer); });
}

}  // namespace gridq::live::slurm
