// The two models that learn from the history which resource `least-load` would choose.
#pragma once

#include "history/classify/encoding.hpp"
#include "history/models/mlp.hpp"
#include "history/models/svm.hpp"

namespace gridq::classify {

enum class Model : std::uint8_t { mlp, svm };

/// Why no classifier can be fitted to them, if none can.
std::optional<std::string> objection_to(std::span<const Example> examples);

class Classifiers {
 public:
  /// The examples name no more than `most_resources`.
  static Classifiers fit(std::span<const Example> examples, Random& random);

  const Encoding& encoding() const { return encoding_; }
  /// One for each of the encoding's resources. The highest is the model's choice.
  std::vector<double> scores(Model model, const Submission& submission) const;

  std::string save() const;
  /// Throws an InputError if the text is damaged or of a later version.
  static Classifiers load(std::string_view text);

 private:
  Classifiers(Encoding encoding, models::Mlp mlp, models::Svm svm)
      : encoding_(std::move(encoding)), mlp_(std::move(mlp)), svm_(std::move(svm)) {}

  Encoding encoding_;
  models::Mlp mlp_;
  models::Svm svm_;
};

}  // namespace gridq::classify
