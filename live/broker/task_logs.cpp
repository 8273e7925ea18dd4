#include "live/broker/task_logs.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstring>

#include "live/files/disk_errors.hpp"

namespace gridq::live {

TaskLogs::TaskLogs(std::string stem, Ticket ticket, std::uint32_t earlier)
    : stem_(std::move(stem)),
      earlier_(earlier),
      written_{ticket},
      are_stale_(::access(file(0).c_str(), F_OK) == 0 || ::access(file(1).c_str(), F_OK) == 0) {}

void TaskLogs::resume() {
  earlier_ = 0;  // What is there is this attempt's own.
  const std::string bytes = read_if_there(stem_ + ".mark").value_or("");
  Mark mark;
  if (bytes.size() != sizeof(mark)) {
    return;
  }
  std::memcpy(&mark, bytes.data(), sizeof(mark));
  const auto has = [&](std::size_t channel) {
    std::error_code absent;
    const std::uintmax_t size = fs::file_size(file(channel), absent);
    return (absent ? 0 : size) >= mark.sizes[channel];
  };
  if (mark.ticket == written_.ticket && has(0) && has(1)) {
    written_ = mark;
    kept_ = mark.stream;
  }
}

void TaskLogs::trim() {
  try {
    for (std::size_t channel = 0; channel < written_.sizes.size(); ++channel) {
      const fs::path log = file(channel);
      const fs::path kept = stem_ + '.' + std::to_string(earlier_) + log.extension().native();
      if (fs::exists(log) && earlier_ > 0 && !fs::exists(kept)) {
        fs::rename(log, kept);
      } else if (fs::exists(log)) {
        fs::resize_file(log, written_.sizes[channel]);
      }
    }
    earlier_ = 0;
    are_stale_ = false;
  } catch (const std::system_error& error) {
    throw Unwritable(error.what());
  }
}

void TaskLogs::write(RecordHeader::Kind kind, std::string_view bytes) {
  constexpr std::uint64_t short_log = 64'000;
  if (are_stale_) {
    trim();
  }
  const std::size_t channel = kind == RecordHeader::Kind::out ? 0 : 1;
  const fs::path path = file(channel);
  std::uint64_t& size = written_.sizes[channel];
  try {
    fs::create_directories(path.parent_path());
    const File log{path, O_WRONLY | O_CREAT};
    if (size + bytes.size() > short_log) {
      require_room(path);
    }
    log.write_at(Bytes{size}, bytes);
  } catch (const std::system_error& error) {
    throw Unwritable(error.what());
  }
  size += bytes.size();
}

void TaskLogs::on_record(Bytes size) {
  constexpr std::uint64_t between_marks = 500'000;
  written_.stream += size.value();
  if (written_.stream - kept_ < between_marks) {
    return;
  }
  const File mark{::open((stem_ + ".mark").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600)};
  if (mark && ::write(mark.descriptor(), &written_, sizeof(Mark)) == ssize_t{sizeof(Mark)}) {
    kept_ = written_.stream;
  }
}

}  // namespace gridq::live
