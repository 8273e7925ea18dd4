// The named values of a sweep's tasks.
#pragma once

#include <optional>
#include <span>

#include "messages/client.hpp"

namespace gridq::live {

struct SweepValue {
  std::string_view name;
  std::string_view text;
};

using SweepValues = std::vector<SweepValue>;

/// It works out each task's combination, so a product costs only what its lists do.
class Sweep {
 public:
  /// The axes must outlive it.
  explicit Sweep(std::span<const SweepAxis> axes);

  /// How many combinations there are, up to one more than a job can have tasks.
  std::uint64_t size() const;
  /// In the order of the axes. Tasks count from 1.
  SweepValues values_of(std::uint32_t task) const;

 private:
  std::size_t rows_of(std::size_t axis) const;

  std::span<const SweepAxis> axes_;
  std::vector<std::vector<std::string_view>> cells_;
};

/// What stands between the braces that open at `position`. Empty if none do, and for `${NAME}`,
/// which is the shell's.
std::string_view name_at(std::string_view text, std::size_t position);
/// Names match as the headings of a table do.
std::optional<std::string_view> value_named(const SweepValues& values, std::string_view name);
bool names_a_value(std::string_view text, const SweepValues& values);
/// All that `name_at` finds in the text, apart from what follows `{{`.
std::vector<std::string_view> names_within(std::string_view text);
/// NAME=VALUE, by each name as it is written and in lower case.
std::vector<std::string> variables_for(const SweepValues& values);
/// The name in lower case, with "_" for what a variable's name cannot have.
std::string variable_named(std::string_view name);

}  // namespace gridq::live
