// Samples for a model: a table of numbers with one sample in each row.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <span>
#include <vector>

#include "base/errors.hpp"

namespace gridq::models {

class Rows {
 public:
  /// `count` rows of zeros.
  explicit Rows(std::size_t width, std::size_t count = 0) : width_(width), values_(width * count) {
    GRIDQ_CHECK(width > 0);
  }

  void add(std::span<const double> row) {
    GRIDQ_CHECK(row.size() == width_);
    values_.insert(values_.end(), row.begin(), row.end());
  }
  void add(std::initializer_list<double> row) { add(std::span{row.begin(), row.size()}); }
  void clear() { values_.clear(); }

  std::size_t width() const { return width_; }
  std::size_t size() const { return values_.size() / width_; }
  bool empty() const { return values_.empty(); }

  std::span<const double> operator[](std::size_t row) const {
    return std::span{values_}.subspan(row * width_, width_);
  }
  std::span<double> operator[](std::size_t row) {
    return std::span{values_}.subspan(row * width_, width_);
  }

  /// Row after row.
  std::span<const double> values() const { return values_; }
  std::span<double> values() { return values_; }

 private:
  std::size_t width_;
  std::vector<double> values_;
};

}  // namespace gridq::models
