#include "agents/config/settings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "agents/errors.hpp"
#include "agents/text/strings.hpp"

namespace gridq {

LearnerSettings PolicySettings::learner_in_force() const {
  LearnerSettings in_force = learner;
  if (frozen) {
    in_force.alpha = 0;
    in_force.exploration = 0;
  }
  return in_force;
}

Classes::Classes(std::vector<JobClass> declared) : classes_(std::move(declared)) {
  const double reserve = classes_.empty() ? 0.5 : 0;
  classes_.push_back({.name = "timed", .reserve = reserve});
  classes_.push_back({.name = "untimed", .reserve = reserve});
}

ClassId Classes::named(std::string_view name) const {
  const auto found = std::ranges::find(classes_, name, &JobClass::name);
  if (found != classes_.end()) {
    return static_cast<ClassId>(found - classes_.begin());
  }
  std::vector<std::string> names;
  for (std::size_t i = 0; i < declared(); ++i) {
    names.push_back(classes_[i].name);
  }
  throw InputError(fmt::format(R"(unknown class "{}"; {})", printable(name), suggest(name, names)));
}

ClassId Classes::for_unnamed(bool has_deadline) const {
  return static_cast<ClassId>(declared() + (has_deadline ? 0 : 1));
}

ClassId Classes::known_or_last(ClassId id) const {
  return std::min(id, static_cast<ClassId>(size() - 1));
}

std::string_view to_text(Role role) {
  constexpr std::array names{"broker", "router", "resource", "client"};
  return names.at(static_cast<std::size_t>(role));
}

}  // namespace gridq
