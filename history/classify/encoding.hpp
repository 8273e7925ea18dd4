// What is known of a job when it is placed, as numbers for a classifier.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "messages/history.hpp"

namespace gridq::classify {

/// A record's use of CPU and memory, its run time and its node's own fields are not here: they are
/// known only afterwards, and would give the label away.
struct Submission {
  std::string name;
  std::string type;
  Bytes data_size;
  std::uint32_t cpus = 1;
  std::vector<NodeLoad> loads;
};

struct Example {
  Submission submission;
  /// The label.
  std::string resource;
};

inline constexpr std::string_view teacher = "least-load";
/// A classifier has an input and an output for each resource, so it suits a small grid.
inline constexpr std::size_t most_resources = 64;

/// Nothing unless the teacher placed it, and had a choice.
std::optional<Example> example_in(const HistoryRecord& record);

/// All that the examples name, as a label or with a load, sorted.
std::vector<std::string> resources_in(std::span<const Example> examples);

class Encoding {
 public:
  /// Takes the commonest names and types, and the scale of each number, from the examples.
  explicit Encoding(std::span<const Example> examples);

  std::vector<double> row(const Submission& submission) const;
  /// What each number of a row is.
  std::vector<std::string> headings() const;
  std::size_t width() const { return means_.size() + names_.size() + types_.size(); }

  const std::vector<std::string>& resources() const { return resources_; }
  std::optional<std::size_t> label_of(std::string_view resource) const;

  std::string save() const;
  /// Throws an InputError if the text is damaged.
  static Encoding load(std::string_view text);

 private:
  Encoding() = default;

  std::vector<double> amounts(const Submission& submission) const;

  std::vector<std::string> resources_;
  std::vector<std::string> names_;
  std::vector<std::string> types_;
  /// Of each amount. One that never varied has the scale 0.
  std::vector<double> means_;
  std::vector<double> scales_;
};

}  // namespace gridq::classify
