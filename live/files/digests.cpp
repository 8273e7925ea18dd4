#include "live/files/digests.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sodium.h>

#include <algorithm>
#include <thread>

#include "live/files/disk_errors.hpp"
#include "live/system/machine.hpp"

namespace gridq::live {
namespace {

constexpr std::size_t digest_size = 32;
constexpr Bytes digested_block{262'144};
constexpr std::size_t most_digests = 100'000;

}  // namespace

std::string digest_of(const fs::path& file) {
  [[maybe_unused]] static const int has_chosen_instructions = ::sodium_init();
  const File source{file, O_RDONLY | O_NONBLOCK};
  crypto_generichash_state state;
  ::crypto_generichash_init(&state, nullptr, 0, digest_size);
  Bytes offset;
  for (std::string block; !(block = source.read_at(offset, digested_block)).empty();
       offset += Bytes{block.size()}) {
    ::crypto_generichash_update(&state, reinterpret_cast<const unsigned char*>(block.data()),
                                block.size());
  }
  std::array<unsigned char, digest_size> digest{};
  ::crypto_generichash_final(&state, digest.data(), digest.size());
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

bool is_digest(std::string_view text) {
  return text.size() == 2 * digest_size &&
         text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

void await_next_stamp(const FileStamp& stamp) {
  const auto [seconds, nanoseconds] = stamp.changed;
  timespec tick{};
  ::clock_getres(CLOCK_REALTIME_COARSE, &tick);
  const double step = nanoseconds == 0 ? 2 : 2e-9 * static_cast<double>(tick.tv_nsec);
  const double age =
      wall_clock() - static_cast<double>(seconds) - static_cast<double>(nanoseconds) / 1e9;
  std::this_thread::sleep_for(std::chrono::duration<double>{std::clamp(step - age, 0.0, step)});
}

std::string Digests::of(const TreeEntry& file) {
  std::unique_lock all{mutex_};
  if (by_path_.size() >= most_digests) {
    by_path_.clear();
  }
  std::shared_ptr<Known>& slot = by_path_[file.source];
  const std::shared_ptr<Known> known = slot = slot ? slot : std::make_shared<Known>();
  all.unlock();

  const std::lock_guard one{known->mutex};
  if (known->stamp != file.stamp) {
    await_next_stamp(file.stamp);
    const auto is_unchanged = [&] { return FileStamp::at(file.source) == file.stamp; };
    std::string digest = is_unchanged() ? digest_of(file.source) : "";
    if (digest.empty() || !is_unchanged()) {
      throw SpoiledFiles(file.name + " changed while it was being sent");
    }
    known->digest = std::move(digest);
    known->stamp = file.stamp;
  }
  return known->digest;
}

}  // namespace gridq::live
