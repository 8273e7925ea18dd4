#include "resource/core_price.hpp"

#include <algorithm>

#include "agents/learning/knowledge.hpp"

namespace gridq {
namespace {

/// A task that waits holds up those behind it in turn.
constexpr double knock_on = 3;
constexpr double price_memory = 0.995;
/// No task is shorter than a millisecond, whatever a broker says.
constexpr double largest_weight = 1000;

constexpr const char* evidence_key = "cores seen to come free";

}  // namespace

void CorePrice::on_run(const Bid& bid, Time ready) {
  if (!frozen_ && ready < last_exit_) {
    weights_ += std::clamp(bid.weight, 0.0, largest_weight);
  }
}

void CorePrice::on_exit(double cores, Time now) {
  if (!frozen_) {
    weights_ *= price_memory;
    cores_ = cores_ * price_memory + cores;
    last_exit_ = now;
  }
}

double CorePrice::value() const { return cores_ > 0 ? knock_on * weights_ / cores_ : 0; }

void CorePrice::save(LearnedTable& table) const {
  if (!frozen_ && cores_ > 0) {
    table[own_price_key] = value();
    table[evidence_key] = cores_;
  }
}

void CorePrice::load(const LearnedTable& table) {
  const auto number = [&](const char* key, double least, double most) {
    const auto found = table.find(key);
    return found == table.end() ? 0 : std::clamp(found->second, least, most);
  };
  cores_ = number(evidence_key, 1, 1e9);
  weights_ = number(own_price_key, 0, knock_on * largest_weight) * cores_ / knock_on;
}

}  // namespace gridq
