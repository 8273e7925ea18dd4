// A rescheduling policy names the next move. Safety is not its concern: the rescheduler keeps the
// budget, and makes only moves that the layout allows.
#pragma once

#include <memory>

#include "services/layout.hpp"

namespace gridq::services {

class Policy {
 public:
  virtual ~Policy() = default;

  /// Asked again after each move of a pass, until it has none.
  virtual std::optional<Move> choose(const Layout& layout) const = 0;
  /// Why it chose the move, as the end of a sentence.
  virtual std::string justify(const Move& move) const = 0;
};

std::vector<std::string> policy_names();
/// Throws an InputError for an unknown name or a damaged model.
std::unique_ptr<Policy> make_policy(const Rescheduling& settings);

}  // namespace gridq::services
