#include "plugins/plugged.hpp"

#include <fmt/core.h>

#include "base/strings.hpp"

namespace gridq::plugins {
namespace {

class AgentSetup final : public policy::Setup {
 public:
  AgentSetup(const Plugged& plugged, std::string_view agent, Random random, Allocation allocation)
      : plugged_(plugged), agent_(agent), seed_(random.next()), allocation_(allocation) {}

  std::string_view agent() const override { return agent_; }
  std::uint64_t seed() const override { return seed_; }
  bool reserves() const override { return allocation_ == Allocation::reservation; }
  double number(std::string_view key) const override { return get<double>("number", key); }
  bool boolean(std::string_view key) const override { return get<bool>("boolean", key); }
  std::string text(std::string_view key) const override { return get<std::string>("text", key); }

  template <class Policy>
  std::unique_ptr<Policy> build(std::unique_ptr<Policy> (*make)(const Setup&)) const {
    std::unique_ptr<Policy> made;
    const auto problem = thrown_by([&] { made = make(*this); });
    if (!made) {
      throw InputError(fmt::format(R"(the policy "{}" cannot start on {}: {})", plugged_.name,
                                   agent_, printable(problem.value_or("it made nothing"))));
    }
    return made;
  }

 private:
  template <class Value>
  Value get(std::string_view kind, std::string_view key) const {
    const auto found = plugged_.parameters.find(key);
    if (found == plugged_.parameters.end() || !holds_alternative<Value>(found->second.value)) {
      throw InputError(
          fmt::format(R"(it reads the {} "{}", which it has not declared)", kind, key));
    }
    return std::get<Value>(found->second.value);
  }

  const Plugged& plugged_;
  std::string_view agent_;
  std::uint64_t seed_;
  Allocation allocation_;
};

}  // namespace

void Plugged::read_parameters(const Section& table) {
  std::vector<std::string> keys;
  keys.reserve(parameters.size());
  for (const auto& [key, parameter] : parameters) {
    keys.push_back(key);
  }
  table.allow(keys);
  for (auto& [key, parameter] : parameters) {
    if (auto* const number = std::get_if<double>(&parameter.value)) {
      *number = table.number(key, parameter.least, parameter.most).value_or(*number);
    } else if (auto* const on = std::get_if<bool>(&parameter.value)) {
      *on = table.boolean(key).value_or(*on);
    } else if (const std::optional<std::string> text = table.text(key)) {
      parameter.value = *text;
    }
  }
}

std::unique_ptr<policy::Placement> Plugged::new_placement(const PlacementContext& context) const {
  return AgentSetup{*this, context.settings.name, context.random, Allocation::provisioning}.build(
      make_placement);
}

std::unique_ptr<policy::Sharing> Plugged::new_sharing(const SharingContext& context) const {
  return AgentSetup{*this, context.settings.name, context.random, context.allocation}.build(
      make_sharing);
}

std::string Guard::remark() const {
  return fault_.empty() ? "" : fmt::format("{}; {} stands in", fault_, stand_in_);
}

void Guard::report(std::string_view problem) {
  fault_ = fmt::format(R"(the policy "{}" failed on {}: {})", plugged_->name, agent_,
                       printable(problem));
  plugged_->on_fault(fault_);
}

}  // namespace gridq::plugins
