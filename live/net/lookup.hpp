// Asks the name server on a thread of its own, since it can take minutes to answer.
#pragma once

#include "live/net/endpoint.hpp"
#include "live/system/loop.hpp"

namespace gridq::live {

class Lookup {
 public:
  /// `on_found` is called from the loop, unless the lookup is destroyed first, and may destroy it.
  /// Throws a std::system_error if there is no thread or descriptor to be had.
  Lookup(Loop& loop, Endpoint endpoint, std::function<void(Resolved)> on_found);

 private:
  /// The thread closes its other end.
  File done_;
  Loop::Watch watch_;
};

}  // namespace gridq::live
