#include "history/classify/encoding.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <set>

#include "base/errors.hpp"
#include "history/models/words.hpp"

namespace gridq::classify {
namespace {

constexpr std::size_t most_words = 32;
/// The size and the cpus come before the loads.
constexpr std::size_t job_amounts = 2;

std::vector<std::string> commonest(std::span<const Example> examples,
                                   std::string Submission::*field) {
  std::map<std::string, std::size_t> counts;
  for (const Example& example : examples) {
    ++counts[example.submission.*field];
  }
  std::vector<std::string> words;
  words.reserve(counts.size());
  for (const auto& [word, count] : counts) {
    words.push_back(word);
  }
  std::ranges::stable_sort(words, std::greater{},
                           [&](const std::string& word) { return counts.at(word); });
  words.resize(std::min(words.size(), most_words));
  return words;
}

/// A name may hold any bytes, so each is saved as its length and their values.
std::string spelled_out(const std::vector<std::string>& words) {
  std::string text = std::to_string(words.size());
  for (const std::string& word : words) {
    text += fmt::format(" {}", word.size());
    for (const char byte : word) {
      text += fmt::format(" {}", unsigned{static_cast<unsigned char>(byte)});
    }
  }
  return text;
}

std::vector<std::string> read_spelled(models::Words& text, std::size_t most) {
  constexpr std::size_t longest = 100'000'000;
  std::vector<std::string> words(text.count(1, most));
  for (std::string& word : words) {
    for (std::size_t left = text.count(0, longest); left > 0; --left) {
      word.push_back(static_cast<char>(text.count(0, 255)));
    }
  }
  return words;
}

}  // namespace

std::optional<Example> example_in(const HistoryRecord& record) {
  if (record.placement != teacher || record.loads.size() == 1) {
    return std::nullopt;
  }
  return Example{{record.name, record.type, record.data_size, record.needs.cpus, record.loads},
                 record.resource};
}

std::vector<std::string> resources_in(std::span<const Example> examples) {
  std::set<std::string> names;
  for (const Example& example : examples) {
    names.insert(example.resource);
    for (const NodeLoad& node : example.submission.loads) {
      names.insert(node.resource);
    }
  }
  return {names.begin(), names.end()};
}

Encoding::Encoding(std::span<const Example> examples)
    : resources_(resources_in(examples)),
      names_(commonest(examples, &Submission::name)),
      types_(commonest(examples, &Submission::type)),
      means_(job_amounts + resources_.size()) {
  std::vector<double> squares(means_.size());
  double count = 0;
  for (const Example& example : examples) {
    const std::vector<double> values = amounts(example.submission);
    count += 1;
    for (std::size_t i = 0; i < values.size(); ++i) {
      const double difference = values[i] - means_[i];
      means_[i] += difference / count;
      squares[i] += difference * (values[i] - means_[i]);
    }
  }
  for (const double sum : squares) {
    scales_.push_back(sum > count * 1e-18 ? std::sqrt(count / sum) : 0);
  }
}

/// A load counts by its excess over the lowest, squeezed into [0, 1), so that a longer queue than
/// any in the examples is nothing new. A resource that could not be chosen has 1.
std::vector<double> Encoding::amounts(const Submission& submission) const {
  std::vector<double> values{std::log1p(submission.data_size.real()), std::log1p(submission.cpus)};
  values.resize(job_amounts + resources_.size(), 1);
  if (submission.loads.empty()) {
    return values;
  }
  const double lowest = std::ranges::min_element(submission.loads, {}, &NodeLoad::load)->load;
  for (const auto& [resource, load] : submission.loads) {
    if (const std::optional<std::size_t> label = label_of(resource)) {
      values[job_amounts + *label] = 1 - 1 / (1 + load - lowest);
    }
  }
  return values;
}

std::vector<double> Encoding::row(const Submission& submission) const {
  std::vector<double> values = amounts(submission);
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = (values[i] - means_[i]) * scales_[i];
  }
  for (const std::string& name : names_) {
    values.push_back(name == submission.name ? 1 : 0);
  }
  for (const std::string& type : types_) {
    values.push_back(type == submission.type ? 1 : 0);
  }
  return values;
}

std::vector<std::string> Encoding::headings() const {
  std::vector<std::string> headings{"input_size", "cpus"};
  for (const auto& [kind, words] :
       {std::pair{"load", &resources_}, std::pair{"name", &names_}, std::pair{"type", &types_}}) {
    for (const std::string& word : *words) {
      headings.push_back(fmt::format("{}:{}", kind, word));
    }
  }
  return headings;
}

std::optional<std::size_t> Encoding::label_of(std::string_view resource) const {
  const auto found = std::lower_bound(resources_.begin(), resources_.end(), resource);
  return found != resources_.end() && *found == resource
             ? std::optional{static_cast<std::size_t>(found - resources_.begin())}
             : std::nullopt;
}

std::string Encoding::save() const {
  return fmt::format("{} {} {} {} {}", spelled_out(resources_), spelled_out(names_),
                     spelled_out(types_), fmt::join(means_, " "), fmt::join(scales_, " "));
}

Encoding Encoding::load(std::string_view text) {
  models::Words words{text};
  Encoding encoding;
  encoding.resources_ = read_spelled(words, most_resources);
  encoding.names_ = read_spelled(words, most_words);
  encoding.types_ = read_spelled(words, most_words);
  encoding.means_ = words.numbers(job_amounts + encoding.resources_.size());
  encoding.scales_ = words.numbers(encoding.means_.size());
  words.expect_end();
  if (!std::ranges::is_sorted(encoding.resources_)) {
    throw InputError("the saved model's resources are out of order");
  }
  return encoding;
}

}  // namespace gridq::classify
