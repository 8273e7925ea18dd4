#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/strings.hpp"
#include "planner/formats/packing/readers.hpp"

namespace gridq::packing {
namespace {

/// The format is a run of numbers; its lines mean nothing.
class Numbers {
 public:
  Numbers(std::string_view text, const std::string& source) : rest_(text), origin_{source, 1} {}

  const Origin& origin() const { return origin_; }

  bool at_end() {
    const std::string_view space = rest_.substr(0, rest_.find_first_not_of(blanks));
    rest_.remove_prefix(space.size());
    origin_.line += rest_.empty() ? 0 : static_cast<std::size_t>(std::ranges::count(space, '\n'));
    return rest_.empty();
  }

  double number(std::string_view what, double least) {
    if (at_end()) {
      throw InputError(origin_, fmt::format("the file ends where {} should follow", what));
    }
    const std::string_view word = rest_.substr(0, rest_.find_first_of(blanks));
    rest_.remove_prefix(word.size());
    const auto value = parse_number<double>(word);
    if (!value || std::isnan(*value) || *value < least || *value > largest_amount) {
      throw InputError(origin_, fmt::format("expected {}, from {:g} to 1e+15, but found {}", what,
                                            least, quote(word)));
    }
    return *value;
  }

  Count count(std::string_view what, double least) {
    const double value = number(what, least);
    if (value != std::floor(value) || value > most_replicas) {
      throw InputError(origin_,
                       fmt::format("{} must be a whole number up to {}", what, most_replicas));
    }
    return static_cast<Count>(value);
  }

 private:
  static constexpr std::string_view blanks = " \t\r\n";
  std::string_view rest_;
  Origin origin_;
};

/// Some published instances have negative sizes. Counting those as zero keeps a placement valid,
/// but not a bound, so the bound comes from the totals as written.
void allow_for_negative_sizes(Draft& draft, const std::vector<double>& totals,
                              const Origin& first) {
  constexpr double rounding = 1e-9;
  double bound = 1;
  for (std::size_t dimension = 0; dimension < totals.size(); ++dimension) {
    const double capacity = draft.new_node->amounts[draft.resources[dimension]].values.front();
    bound = std::max(bound, capacity > 0 ? std::ceil(totals[dimension] / capacity - rounding) : 0);
  }
  draft.bound_as_written = static_cast<std::size_t>(std::min<double>(bound, most_replicas));
  draft.notes.push_back(
      fmt::format("{}:{}: negative sizes are packed as 0", first.source, first.line));
}

}  // namespace

Draft read_vbp(std::string text, const std::string& source) {
  text = as_utf8(std::move(text));
  Numbers numbers{text, source};
  Draft draft;
  const Count dimensions = numbers.count("the number of dimensions", 1);
  draft.new_node = Profile{Origin{source}};
  while (draft.resources.size() < dimensions) {
    const std::string& name =
        draft.resources.emplace_back(fmt::format("d{}", draft.resources.size() + 1));
    draft.new_node->amounts[name] = {{numbers.number("a capacity", 0)}, Unit::number};
  }
  const Count items = numbers.count("the number of items", 0);
  std::vector<double> totals(dimensions);
  std::optional<Origin> first_negative;
  for (Count item = 1; item <= items; ++item) {
    Profile demand;
    std::vector<double> sizes;
    for (const std::string& name : draft.resources) {
      const double size = sizes.emplace_back(numbers.number("an item's size", -1e15));
      demand.amounts[name] = {{std::max(size, 0.0)}, Unit::number};
      if (size < 0 && !first_negative) {
        first_negative = numbers.origin();
      }
    }
    demand.origin = numbers.origin();
    const Count copies = numbers.count("an item's count", 0);
    draft.add_app(std::to_string(item), copies, std::move(demand));
    for (std::size_t dimension = 0; dimension < dimensions; ++dimension) {
      totals[dimension] += copies * sizes[dimension];
    }
  }
  if (!numbers.at_end()) {
    throw InputError(
        numbers.origin(),
        fmt::format("there is more after the {} items that the file announces", items));
  }
  if (first_negative) {
    allow_for_negative_sizes(draft, totals, *first_negative);
  }
  return draft;
}

}  // namespace gridq::packing
