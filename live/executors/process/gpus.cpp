#include "live/executors/process/gpus.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>

#include <algorithm>

#include "base/strings.hpp"
#include "live/system/machine.hpp"
#include "messages/ids.hpp"

namespace gridq::live {

Gpus::Gpus(std::uint32_t wanted, const fs::path& locks) : wanted_(wanted) {
  const char* const visible = std::getenv("CUDA_VISIBLE_DEVICES");
  if (visible == nullptr) {
    for (unsigned device = 0; count() < wanted; ++device) {
      try_to_take(std::to_string(device), locks);
    }
    return;
  }
  for (const std::string_view entry : split(visible, ',')) {
    const std::string_view name = trim(entry);
    const std::optional<unsigned> number = parse_number<unsigned>(name);
    // CUDA stops at the first entry that names no device, such as -1.
    if (count() == wanted || !(number || name.starts_with("GPU-") || name.starts_with("MIG-"))) {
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
  return count() == wanted_ ? ""
                            : fmt::format(
                                  "offers {} of its {} GPUs, as its CUDA_VISIBLE_DEVICES has no "
                                  "more that are free",
                                  count(), wanted_);
}

}  // namespace gridq::live
