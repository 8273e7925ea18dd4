// Refuses a platform that SimGrid could not hold, before SimGrid tries.
#pragma once

#include <pugixml.hpp>

namespace gridq::sim {

class PlatformLimits {
 public:
  /// Takes each element in turn, and throws an InputError at the first that passes a limit.
  void count(pugi::xml_node element);

 private:
  void count_routes(pugi::xml_node zone);

  double hosts_ = 0;
  /// Over all zones: the entries of routing tables, and the steps that Floyd's algorithm takes.
  double routes_ = 0;
  double floyd_steps_ = 0;
};

}  // namespace gridq::sim
