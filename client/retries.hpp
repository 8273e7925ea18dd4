// Runs again what did not succeed, and with it what was cancelled for coming after that.
#pragma once

#include "client/selection.hpp"

namespace gridq {

struct Retried {
  enum class Cause : std::uint8_t {
    named,
    /// It comes after one that is retried.
    follows,
    /// It was named, but an earlier retry has its tasks and has not failed.
    stands,
  };

  JobId original{};
  Accepted retry;
  Cause cause{};
};

/// A task that has been retried before is judged by its latest retry, so nothing runs twice.
void retry_jobs(Client& client, const Selection& selection,
                const std::function<void(const Retried&)>& on_retried);

}  // namespace gridq
