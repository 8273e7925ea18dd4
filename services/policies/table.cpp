#include <fmt/core.h>

#include <array>

#include "base/errors.hpp"
#include "base/strings.hpp"
#include "services/policies/greedy.hpp"
#include "services/policies/learned.hpp"
#include "services/policies/threshold.hpp"

namespace gridq::services {
namespace {

class Idle final : public Policy {
 public:
  std::optional<Move> choose(const Layout& /*layout*/) const override { return std::nullopt; }
  std::string justify(const Move& /*move*/) const override { return {}; }
};

template <class Kind>
std::unique_ptr<Policy> make(const Rescheduling& settings) {
  if constexpr (std::is_default_constructible_v<Kind>) {
    return std::make_unique<Kind>();
  } else {
    return std::make_unique<Kind>(settings);
  }
}

constexpr std::array table{
    std::pair{"none", &make<Idle>},
    std::pair{"threshold", &make<Threshold>},
    std::pair{"greedy", &make<Greedy>},
    std::pair{"learned", &make<Learned>},
};

}  // namespace

std::vector<std::string> policy_names() {
  std::vector<std::string> names;
  names.reserve(table.size());
  for (const auto& [name, maker] : table) {
    names.emplace_back(name);
  }
  return names;
}

std::unique_ptr<Policy> make_policy(const Rescheduling& settings) {
  for (const auto& [name, maker] : table) {
    if (settings.policy == name) {
      return maker(settings);
    }
  }
  throw InputError(fmt::format(R"(unknown rescheduling policy "{}"; {})",
                               printable(settings.policy),
                               suggest(settings.policy, policy_names())));
}

}  // namespace gridq::services
