#include "agents/config/settings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/errors.hpp"
#include "base/strings.hpp"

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
  for (const JobClass& job_class : classes_) {
    keys_.push_back(class_key(job_class.name));
  }
}

bool Classes::could_be(const std::vector<JobClass>& all) {
  const auto has_sane_shares = [](const JobClass& one) {
    return one.weight > 0 && one.weight <= 1000 && one.reserve >= 0 && one.reserve <= 1;
  };
  return all.size() >= 2 && all.size() <= most_classes + 2 &&
         std::ranges::all_of(all, has_sane_shares);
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

std::optional<ClassId> Classes::find(ClassKey key) const {
  const auto found = std::ranges::find(keys_, key);
  return found == keys_.end() ? std::nullopt
                              : std::optional{static_cast<ClassId>(found - keys_.begin())};
}

ClassId Classes::meant_by(ClassKey key, ClassId position, bool has_deadline) const {
  if (index_of(position) < size() && (key == ClassKey{} || key == key_of(position))) {
    return position;
  }
  return find(key).value_or(for_unnamed(has_deadline));
}

std::string_view to_text(Role role) {
  constexpr std::array names{"broker", "router", "resource", "client"};
  return names.at(static_cast<std::size_t>(role));
}

}  // namespace gridq
