// Saved models are words and numbers with spaces between.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace gridq::models {

/// Every call throws InputError if the text holds something else.
class Words {
 public:
  explicit Words(std::string_view text) : rest_(text) {}

  std::string_view word();
  /// A finite number.
  double number();
  std::vector<double> numbers(std::size_t count);
  std::size_t count(std::size_t least, std::size_t most);
  void expect_end() const;

 private:
  std::string_view rest_;
};

}  // namespace gridq::models
