#include "sim/runtime/shared_inputs.hpp"

#include <algorithm>
#include <utility>

namespace gridq::sim {

std::optional<std::vector<std::uint32_t>> SharedInputs::wanted_by(Ticket ticket) {
  const std::string& digest = needed_.at(ticket).digest;
  if (const auto kept = std::ranges::find(kept_, digest, &CacheableFile::digest);
      kept != kept_.end()) {
    kept_.splice(kept_.end(), kept_, kept);
    return std::vector<std::uint32_t>{};
  }
  if (coming_.emplace(digest, ticket).second) {
    return std::vector<std::uint32_t>{0};
  }
  waiting_.insert(ticket);
  return std::nullopt;
}

std::set<Ticket> SharedInputs::settle(Ticket ticket, bool has_input) {
  const auto needed = needed_.extract(ticket);
  const auto coming = needed ? coming_.find(needed.mapped().digest) : coming_.end();
  if (coming == coming_.end() || coming->second != ticket) {
    return {};
  }
  coming_.erase(coming);
  if (has_input) {
    kept_.push_back(needed.mapped());
  }
  Bytes size;
  for (auto file = kept_.rbegin(); file != kept_.rend(); ++file) {
    size += file->size;
    if (size > limit_) {
      kept_.erase(kept_.begin(), file.base());
      break;
    }
  }
  return std::exchange(waiting_, {});
}

void SharedInputs::crash() {
  needed_.clear();
  coming_.clear();
  waiting_.clear();
}

}  // namespace gridq::sim
