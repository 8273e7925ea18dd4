// A broker's events as lines of JSON.
#pragma once

#include "client/client.hpp"

namespace gridq {

struct EventStream {
  /// The number of the last event that was seen. Without one, the stream starts now.
  std::optional<std::uint64_t> after;
  /// A file that holds that number from one run to the next, or empty.
  std::string cursor;
  bool all_users = false;
  /// End once there are no more, in place of waiting.
  bool once = false;

  /// To standard output.
  void print(Client& client) const;
};

}  // namespace gridq
