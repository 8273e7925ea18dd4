#include "live/files/stream_source.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <set>

namespace gridq::live {
namespace {

constexpr Bytes most_log_in_memory{16'000};
/// Deeper than this, a link has made a loop.
constexpr unsigned deepest = 64;

bool lies_in(const fs::path& file, const fs::path& root) {
  return inside_path(fs::canonical(file).lexically_relative(fs::canonical(root))).has_value();
}

}  // namespace

StreamSource::~StreamSource() {
  if (spool_) {
    ::unlink(spool_path_.c_str());
  }
}

void StreamSource::add_piece(Bytes size, std::string bytes, fs::path file) {
  size_ += size;
  pieces_.push_back({size_, std::move(bytes), std::move(file)});
}

void StreamSource::add_log(RecordHeader::Kind kind, std::string_view bytes) {
  if (pieces_.empty()) {
    pieces_.emplace_back();
  }
  Piece& log = pieces_.front();
  std::string record = RecordHeader{.kind = kind, .data_size = bytes.size()}.bytes().append(bytes);
  const Bytes grown = size_ + Bytes{record.size()};
  if (!spool_ && grown > most_log_in_memory) {
    File spool{spool_path_, O_WRONLY | O_CREAT | O_TRUNC};
    spool.write(log.bytes);
    spool_ = std::move(spool);
    log = {.end = size_, .file = spool_path_};
  }
  if (spool_) {
    spool_.write(record);
  } else {
    log.bytes += record;
  }
  log.end = size_ = grown;
}

void StreamSource::set_log(const fs::path& file, Bytes size) {
  pieces_ = {{.end = size, .file = file}};
  size_ = size;
  open_file_ = {};  // NFS shows what another machine has added only to a reader that opens it anew.
}

void StreamSource::add_path(const fs::path& root, const std::string& relative, Links links) {
  const std::optional<fs::path> inside = inside_path(relative);
  if (!inside) {
    throw std::runtime_error(fmt::format("{} is outside the job's folder", relative));
  }
  add_entry(root, *inside, links, 0);
}

void StreamSource::add_entry(const fs::path& root, const fs::path& relative, Links links,
                             unsigned depth) {
  const fs::path path = root / relative;
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0 || ::access(path.c_str(), R_OK) != 0) {
    throw_errno(relative);
  }
  const bool is_folder = S_ISDIR(status.st_mode);
  if ((!is_folder && !S_ISREG(status.st_mode)) || depth > deepest) {
    throw std::runtime_error(fmt::format("{} is no plain file or folder", relative.string()));
  }
  if (links == Links::inside_root && !lies_in(path, root)) {
    throw std::runtime_error(
        fmt::format("{} is a link out of the job's folder", relative.string()));
  }
  const RecordHeader header{
      .kind = is_folder ? RecordHeader::Kind::folder : RecordHeader::Kind::file,
      .mode = static_cast<std::uint16_t>(status.st_mode & 0777U),
      .path_size = static_cast<std::uint32_t>(relative.native().size()),
      .data_size = is_folder ? 0 : static_cast<std::uint64_t>(status.st_size)};
  add_piece(Bytes{sizeof(header) + header.path_size}, header.bytes() + relative.native(), {});
  if (!is_folder) {
    add_piece(Bytes{header.data_size}, {}, path);
    return;
  }
  std::set<fs::path> names;
  for (const fs::directory_entry& entry : fs::directory_iterator{path}) {
    if (!entry.path().filename().native().starts_with(staging_prefix)) {
      names.insert(entry.path().filename());
    }
  }
  for (const fs::path& name : names) {
    add_entry(root, (relative / name).lexically_normal(), links, depth + 1);
  }
}

std::string StreamSource::read(Bytes offset, Bytes size) {
  std::string bytes;
  const Bytes end = std::min(offset + size, size_);
  while (offset < end) {
    const auto piece = std::ranges::upper_bound(pieces_, offset, {}, &Piece::end);
    const Bytes within = offset - (piece == pieces_.begin() ? Bytes{} : std::prev(piece)->end);
    const Bytes count = std::min(end, piece->end) - offset;
    bytes += piece->file.empty()
                 ? piece->bytes.substr(within.value(), count.value())
                 : read_file(static_cast<std::size_t>(piece - pieces_.begin()), within, count);
    offset += count;
  }
  if (end == size_) {
    open_file_ = {};  // Hundreds of streams can wait to be released.
  }
  return bytes;
}

std::string StreamSource::read_file(std::size_t piece, Bytes offset, Bytes size) {
  if (!open_file_ || open_piece_ != piece) {
    open_file_ = File{pieces_[piece].file, O_RDONLY};
    open_piece_ = piece;
  }
  std::string bytes = open_file_.read_at(offset, size);
  if (bytes.size() != size.value()) {
    throw std::runtime_error(pieces_[piece].file.string() + " shrank while it was being sent");
  }
  return bytes;
}

}  // namespace gridq::live
