// What ran where and when. It stays small however many jobs and rows it is given: past a few
// thousand jobs it shows how many were running in place of each one, and neighbouring rows merge.
#pragma once

#include <string>
#include <vector>

#include "web/bins.hpp"

namespace gridq::web {

class Gantt {
 public:
  static constexpr std::size_t most_bars = 2000;
  static constexpr std::size_t most_rows = 32;

  struct Bar {
    std::size_t row = 0;
    Time start;
    Time end;
    /// Its place among the kinds, each of which has a colour. One without a name is not in the
    /// legend.
    std::size_t kind = 0;
    /// Shown in it if there is room, and under the pointer.
    std::string label;
    bool failed = false;
  };

  Gantt(const std::vector<std::string>& rows, std::vector<std::string> kinds);

  /// In any order.
  void add(Bar bar);
  /// Makes its axis as long as that of another.
  void reach(Time time) { busy_.reach(time); }

  /// After merging.
  const std::vector<std::string>& rows() const { return rows_; }
  const std::vector<std::string>& kinds() const { return kinds_; }
  /// Empty once there are too many.
  const std::vector<Bar>& bars() const { return bars_; }
  /// The seconds that jobs ran, with a series for each kind of each row in turn.
  const Bins& busy() const { return busy_; }

 private:
  std::size_t merged_;
  std::vector<std::string> rows_;
  std::vector<std::string> kinds_;
  std::size_t added_ = 0;
  std::vector<Bar> bars_;
  Bins busy_;
};

/// How many of `count` names must share a place for there to be no more than `most` places.
std::size_t group_size(std::size_t count, std::size_t most);
/// A name like "node-1 … node-48" for each run of `size` names.
std::vector<std::string> group_names(const std::vector<std::string>& names, std::size_t size);

}  // namespace gridq::web
