// What bare numbers in a column of arrivals count, when its heading does not say.
#pragma once

#include <span>
#include <string>

namespace gridq::sim {

struct ArrivalUnit {
  double seconds = 1;
  /// For the user, unless they are plainly seconds.
  std::string note;
};

/// Seconds, unless the numbers can only be a spreadsheet's dates, or Unix times in a smaller unit.
ArrivalUnit unit_of_arrivals(std::span<const double> numbers);

}  // namespace gridq::sim
