#include "live/executors/process/gpus.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>

#include <algorithm>

#include <cstdio>
#include "base/strings.hpp"
#include "live/system/machine.hpp"
#include "live/system/spawn.hpp"
#include "messages/ids.hpp"

namespace gridq::live {

namespace {

std::uint32_t count_nvidia_devices() {
  if (!is_program("nvidia-smi")) {
    return 0;
  }
  // It can hang on a broken driver.
  FILE* const listing = ::popen("timeout -s KILL 10 nvidia-smi -L 2>/dev/null </dev/null", "re");
  if (listing == nullptr) {
    return 0;
  }
  std::uint32_t count = 0;
  for (std::array<char, 1024> line{}; std::fgets(line.data(), line.size(), listing) != nullptr;) {
    count += std::string_view{line.data()}.starts_with("GPU ") ? 1U : 0U;
  }
  ::pclose(listing);
  return count;
}

}  // namespace

Gpus::Gpus(std::uint32_t wanted, bool detects, const fs::path& locks) : wanted_(wanted) {
  const std::uint32_t devices =
      detects ? count_nvidia_devices() : std::numeric_limits<std::uint32_t>::max();
  wanted = detects ? devices : wanted;
  const char* const visible = std::getenv("CUDA_VISIBLE_DEVICES");
  if (visible == nullptr) {
    for (unsigned device = 0; count() < wanted && device < devices; ++device) {
      try_to_take(std::to_string(device), locks);
    }
    return;
  }
  for (const std::string_view entry : split(visible, ',')) {
    const std::string_view name = trim(entry);
    const std::optional<unsigned> number = parse_number<unsigned>(name);
    // CUDA stops at the first entry that names no device, such as -1.
    if (count() == wanted ||
        !((number && *number < devices) || name.starts_with("GPU-") || name.starts_with("MIG-"))) {
      break;
    }
    try_to_take(number ? std::to_string(*number) : std::string{name}, locks);
  }
}

void Gpus::try_to_take(const std::string& name, const fs::path& locks) {
  make_private_folder(locks);
  const auto key = static_cast<std::uint64_t>(agent_id(machine_id() + ' ' + name));
  File file{locks / fmt::format("{:016x}", key), O_RDWR | O_CREAT};
  if (std::ranges::count(names_, name) == 0 &&
      (::flock(file.descriptor(), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)) {
    names_.push_back(name);
    locks_.push_back(std::move(file));
  }
}

std::vector<std::string> Gpus::names_of(std::span<const std::uint32_t> gpus) const {
  std::vector<std::string> names;
  for (const std::uint32_t gpu : gpus) {
    names.push_back(names_.at(gpu));
  }
  return names;
}

std::string Gpus::shortage() const {
  return count() >= wanted_ ? ""
                            : fmt::format(
                                  "offers {} of its {} GPUs, as its CUDA_VISIBLE_DEVICES has no "
                                  "more that are free",
                                  count(), wanted_);
}

}  // namespace gridq::live
