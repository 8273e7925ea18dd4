#include "live/files/incoming_stream.hpp"

namespace gridq::live {

bool IncomingStream::is_behind() const {
  constexpr std::size_t most_unwritten = 1'000'000;
  return unwritten_.size() > most_unwritten && trouble().empty();
}

void IncomingStream::append(std::string_view bytes) {
  has_dropped_ = has_dropped_ || !trouble().empty();
  if (!has_dropped_ && !failure_ && !is_finishing_) {
    unwritten_ += bytes;
    taken_ += Bytes{bytes.size()};
    advance();
  }
}

bool IncomingStream::finish(DiskQueue::Work last_step) {
  if (!has_dropped_ && !std::exchange(is_finishing_, true)) {
    last_step_ = std::move(last_step);
    advance();
  }
  return failure_ || (is_finishing_ && !work_.busy());
}

void IncomingStream::advance() {
  if (work_.busy() || failure_) {
    return;
  }
  const auto then = [this](const std::optional<DiskFailure>& failure) { on_done(failure); };
  if (!unwritten_.empty()) {
    const auto bytes = std::make_shared<std::string>(std::exchange(unwritten_, {}));
    const auto rest = std::make_shared<std::string_view>(*bytes);
    work_.run([write = write_, bytes, rest] { write(*rest); }, then);
  } else if (std::exchange(has_dropped_, false)) {
    events_.on_room(taken_);
  } else if (last_step_) {
    work_.run(std::exchange(last_step_, {}), then);
  }
}

void IncomingStream::on_done(const std::optional<DiskFailure>& failure) {
  failure_ = failure;
  if (failure_) {
    unwritten_ = {};
  }
  advance();
  events_.on_change();
}

}  // namespace gridq::live
