// One named policy of a library, and what adapts it to the agents' own interfaces.
#pragma once

#include <gridq/policy.hpp>

#include <variant>

#include "agents/config/section.hpp"
#include "plugins/load.hpp"

namespace gridq::plugins {

struct Parameter {
  std::variant<double, bool, std::string> value;
  double least = 0;
  double most = 0;
};

struct Plugged {
  std::string name;
  std::filesystem::path library;
  /// It has at least one of the two.
  policy::Registry::MakePlacement make_placement = nullptr;
  policy::Registry::MakeSharing make_sharing = nullptr;
  std::map<std::string, Parameter, std::less<>> parameters;
  OnFault on_fault;

  /// `table` is `[policy.NAME]`.
  void read_parameters(const Section& table);

  /// These throw an InputError if the policy's constructor throws.
  std::unique_ptr<policy::Placement> new_placement(const PlacementContext& context) const;
  std::unique_ptr<policy::Sharing> new_sharing(const SharingContext& context) const;
};

/// What `call` threw, if anything. A library may throw what is no std::exception.
template <class Call>
std::optional<std::string> thrown_by(Call call) {
  try {
    call();
    return std::nullopt;
  } catch (const std::exception& error) {
    return error.what();
  } catch (...) {
    return "it threw something that is no std::exception";
  }
}

/// Calls into one policy until its first fault.
class Guard {
 public:
  Guard(std::shared_ptr<const Plugged> plugged, std::string agent, std::string_view stand_in)
      : plugged_(std::move(plugged)), agent_(std::move(agent)), stand_in_(stand_in) {}

  /// Whether `call` was made, and returned.
  template <class Call>
  bool attempt(Call call) {
    if (fault_.empty()) {
      if (const std::optional<std::string> problem = thrown_by(call)) {
        report(*problem);
      }
    }
    return fault_.empty();
  }

  /// Empty while all is well.
  std::string remark() const;

 private:
  void report(std::string_view problem);

  std::shared_ptr<const Plugged> plugged_;
  std::string agent_;
  std::string_view stand_in_;
  std::string fault_;
};

std::unique_ptr<Placement> adapt_placement(const std::shared_ptr<const Plugged>& plugged,
                                           const PlacementContext& context);
std::unique_ptr<Sharing> adapt_sharing(const std::shared_ptr<const Plugged>& plugged,
                                       const SharingContext& context);

}  // namespace gridq::plugins
