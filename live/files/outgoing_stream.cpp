#include "live/files/outgoing_stream.hpp"

namespace gridq::live {
namespace {

/// Up to two of these are in memory for each stream that is being sent.
constexpr Bytes read_ahead_block{262'144};

}  // namespace

OutgoingStream::OutgoingStream(const DiskQueue& queue, Events events, fs::path log_file)
    : queue_(queue),
      events_(std::move(events)),
      log_(queue, std::move(log_file), events_.on_change),
      listing_(queue, events_.on_change),
      loading_(queue, events_.on_change) {}

OutgoingStream::~OutgoingStream() {
  if (files_->size() > Bytes{}) {
    queue_.run([files = std::move(files_)] {});  // Even freeing a long list takes time.
  }
}

const std::string& OutgoingStream::trouble() const {
  if (!listing_.trouble().empty()) {
    return listing_.trouble();
  }
  return loading_.trouble().empty() ? log_.trouble() : loading_.trouble();
}

void OutgoingStream::add_files(std::function<FileTree()> list, std::uint8_t stream_version,
                               PatientWork::Then then) {
  add_files(
      [list = std::move(list), stream_version] {
        return StreamSource{list(), stream_version};
      },
      std::move(then));
}

void OutgoingStream::add_files(std::function<StreamSource()> list, PatientWork::Then then) {
  const auto files = std::make_shared<StreamSource>();
  listing_.run([files, list = std::move(list)] { *files = list(); },
               [this, files, then = std::move(then)](const std::optional<DiskFailure>& failure) {
                 files_ = files;
                 events_.on_change();
                 then(failure);
               });
}

void OutgoingStream::rewind() {
  buffer_.clear();
  sent_ = start_;
}

Bytes OutgoingStream::read_ahead(Bytes offset) {
  if (offset < sent_ || offset > buffer_end()) {
    buffer_.clear();
    start_ = sent_ = offset;
  }
  fill();
  return buffer_end();
}

Payload OutgoingStream::read(Bytes offset, Bytes size) {
  if (offset < start_ || offset + size > buffer_end()) {
    return {};  // The peer asks for it again.
  }
  Payload payload{size, buffer_.substr((offset - start_).value(), size.value())};
  sent_ = offset + size;
  if (sent_ == buffer_end() || sent_ - start_ >= read_ahead_block) {
    buffer_ = buffer_.substr((sent_ - start_).value());
    buffer_.shrink_to_fit();
    start_ = sent_;
  }
  if (buffer_end() < this->size() && buffer_end() - sent_ <= read_ahead_block) {
    events_.on_change();
  }
  return payload;
}

void OutgoingStream::fill() {
  const Bytes next = buffer_end();
  if (loading_.busy() || next >= size() || next - sent_ > read_ahead_block) {
    return;
  }
  if (const std::string_view fresh = log_.in_memory(next); !fresh.empty()) {
    buffer_ += fresh.substr(0, read_ahead_block.value());
  } else if (next < log_.size()) {
    load(log_.reader(next, read_ahead_block));
  } else {
    load([files = files_, offset = next - log_.size()] {
      return files->read(offset, read_ahead_block);
    });
  }
}

void OutgoingStream::load(std::function<std::string()> reader) {
  const auto bytes = std::make_shared<std::string>();
  loading_.run([bytes, reader = std::move(reader)] { *bytes = reader(); },
               [this, bytes, offset = buffer_end()](const std::optional<DiskFailure>& failure) {
                 const bool is_wanted = offset == buffer_end();
                 if (failure && is_wanted) {
                   events_.on_unreadable(*failure);
                   return;
                 }
                 buffer_ += is_wanted ? std::string_view{*bytes} : "";
                 events_.on_change();
               });
}

}  // namespace gridq::live
