#include "live/files/log_spool.hpp"

#include <fcntl.h>
#include <unistd.h>

namespace gridq::live {

LogSpool::~LogSpool() {
  if (has_own_file_) {
    queue_.run([file = file_] { ::unlink(file.c_str()); });
  }
}

bool LogSpool::is_full() const {
  // Well above the steps in which a broker keeps logs, so that they flow without any disk here.
  constexpr std::size_t longest_tail = 2'000'000;
  return tail_.size() > longest_tail;
}

void LogSpool::add(RecordHeader::Kind kind, std::string_view bytes) {
  tail_.append(RecordHeader{.kind = kind, .data_size = bytes.size()}.bytes()).append(bytes);
  spill();
}

void LogSpool::spill() {
  constexpr std::size_t usual_tail = 16'000;
  if (work_.busy() || tail_.size() <= usual_tail) {
    return;
  }
  has_own_file_ = true;
  work_.run(
      [path = file_, offset = tail_start_, bytes = std::make_shared<std::string>(tail_)] {
        try {
          const File file{path, O_WRONLY | O_CREAT};
          require_room(path, 2);  // A broker on the same disk then still has room to take some.
          file.write_at(offset, *bytes);
        } catch (const std::system_error& error) {
          throw Unwritable(error.what());
        }
      },
      [this, end = size()](const auto& /*never_fails*/) {
        drop_tail_before(end);
        spill();
        on_change_();
      });
}

void LogSpool::drop_tail_before(Bytes offset) {
  if (offset > tail_start_) {
    tail_ = tail_.substr((offset - tail_start_).value());
    tail_start_ = offset;
  }
}

void LogSpool::follow(fs::path file, Bytes size) {
  file_ = std::move(file);
  tail_start_ = size;
  follows_ = true;
}

void LogSpool::take_over(Rest rest) {
  forgotten_ = rest.forgotten;
  tail_start_ = rest.start;
  tail_ = std::move(rest.bytes);
  has_own_file_ = true;
  spill();
}

void LogSpool::forget(Bytes size) {
  size = std::min(size, this->size());
  if (follows_ || size <= forgotten_) {
    return;
  }
  forgotten_ = size;
  drop_tail_before(size);
  queue_.run([path = file_, size] {
    // A file system without holes keeps the room until the task is released.
    ::fallocate(File{path, O_WRONLY}.descriptor(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0,
                static_cast<off_t>(size.value()));
  });
  on_change_();
}

std::string_view LogSpool::in_memory(Bytes offset) const {
  return offset < tail_start_ || offset >= size()
             ? std::string_view{}
             : std::string_view{tail_}.substr((offset - tail_start_).value());
}

std::function<std::string()> LogSpool::reader(Bytes offset, Bytes most) const {
  return [path = file_, offset, size = std::min(most, tail_start_ - offset),
          is_gone = offset < forgotten_] {
    if (is_gone) {
      throw SpoiledFiles("the broker has lost output that it had confirmed");
    }
    // NFS shows what another machine has added only to a reader that opens the file anew.
    std::string bytes = File{path, O_RDONLY}.read_at(offset, size);
    if (bytes.size() != size.value()) {
      throw SpoiledFiles(path.string() + " shrank while it was being sent");
    }
    return bytes;
  };
}

}  // namespace gridq::live
